//! The exported symbols, one for each row of `cuda-sys`'s table.
//!
//! A symbol calls the function in [`crate::api`] that is named like its revision, and returns
//! `CUDA_ERROR_NOT_SUPPORTED` if there is none. So writing that function is all it takes to
//! implement both stream forms of a call. A misspelt one shows up as dead code.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod lookup;
#[cfg(test)]
mod support_table;

use std::ffi::*;

use cuda_sys::*;

use crate::error::{Error, Result};
use crate::ffi::{Anytime, forward};

struct EntryPoint {
    name: &'static str,
    version: c_int,
    default_stream: DefaultStream,
    address: *const c_void,
}

// SAFETY: The pointer is to a function.
unsafe impl Sync for EntryPoint {}

macro_rules! export {
    ($($symbol:ident, $name:literal, $version:literal, $stream:ident,
       $revision:ident($($parameter:ident: $type:ty),*);)*) => {
        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $symbol($($parameter: $type),*) -> CUresult {
                #[allow(dead_code)]
                fn $revision(_: Anytime, $(_: $type),*) -> Result {
                    Err(Error::NotImplemented)
                }
                // In this inner scope an implementation, if there is one, shadows the above.
                {
                    #[allow(unused_imports)]
                    use {crate::api::*, lookup::*};
                    forward!(stringify!($symbol), DefaultStream::$stream, $revision($($parameter),*))
                }
            }
        )*

        /// Sorted by name.
        static ENTRY_POINTS: &[EntryPoint] = &[$(EntryPoint {
            name: $name,
            version: $version,
            default_stream: DefaultStream::$stream,
            address: $symbol as *const c_void,
        }),*];
    };
}

with_entry_points!(export);
