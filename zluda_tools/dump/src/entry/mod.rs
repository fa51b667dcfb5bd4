//! The exported symbols, one for each row of `cuda-sys`'s table, as in the driver.

#![allow(non_snake_case, clippy::too_many_arguments)]

pub mod lookup;

use std::ffi::*;
use std::sync::OnceLock;

use cuda_sys::*;

use crate::call::{self, Plan};
use crate::describe::roles::Parameter;
use crate::describe::types::{CUdeviceptr, Type, c_name};
use crate::driver::Address;

pub struct EntryPoint {
    pub symbol: &'static str,
    /// Without suffixes.
    pub name: &'static str,
    version: c_int,
    default_stream: DefaultStream,
    pub parameters: &'static [Parameter],
    ours: Address,
    /// The real driver's function, once it has been found.
    pub real: OnceLock<Address>,
    pub plan: OnceLock<Plan>,
}

macro_rules! export {
    ($($symbol:ident, $name:literal, $version:literal, $stream:ident,
       $revision:ident($($parameter:ident: $type:ty),*);)*) => {
        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $symbol($($parameter: $type),*) -> CUresult {
                type Signature = unsafe extern "C" fn($($type),*) -> CUresult;
                // SAFETY: The row gives the parameters of both the description and the real
                // function, whose contract our caller keeps.
                unsafe {
                    let forward = |real: Address| real.cast::<Signature>()($($parameter),*);
                    call::trace(&rows::$symbol, &[$((&raw const $parameter).cast()),*], &forward)
                }
            }
        )*

        #[allow(non_upper_case_globals)]
        mod rows {
            use super::*;
            $(pub static $symbol: EntryPoint = EntryPoint {
                symbol: stringify!($symbol),
                name: $name,
                version: $version,
                default_stream: DefaultStream::$stream,
                parameters: &[$(Parameter {
                    name: c_name(stringify!($parameter)),
                    of: Type::of::<$type>(),
                }),*],
                ours: Address(super::$symbol as *mut c_void),
                real: OnceLock::new(),
                plan: OnceLock::new(),
            };)*
        }

        /// Sorted by name.
        pub static ENTRY_POINTS: &[&EntryPoint] = &[$(&rows::$symbol),*];
    };
}

with_entry_points!(export);

/// Whether a library that exports this `cuInit` is the tracer itself.
pub fn is_our_init(function: Address) -> bool {
    function == rows::cuInit.ours
}
