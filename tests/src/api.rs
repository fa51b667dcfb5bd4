//! Every function of the library under test, under its symbol's name, with the API's types.
//!
//! A symbol is resolved at its first call, so an older driver fails only the tests that need it.

#![allow(non_snake_case, clippy::too_many_arguments, clippy::missing_safety_doc)]

use std::ffi::*;
use std::sync::LazyLock;

pub use cuda_sys::*;

use crate::library;

/// A row of `cuda-sys`'s table.
pub struct EntryPoint {
    pub symbol: &'static str,
    pub name: &'static str,
    pub version: i32,
    pub default_stream: DefaultStream,
}

/// The address that the library exports as `symbol`.
pub fn address_of(symbol: &str) -> *mut c_void {
    // SAFETY: Any symbol can be read as an address.
    let found = unsafe { library().get::<*mut c_void>(symbol) };
    *found.unwrap_or_else(|_| panic!("the library does not export {symbol}"))
}

macro_rules! import {
    ($($symbol:ident, $name:literal, $version:literal, $stream:ident,
       $revision:ident($($parameter:ident: $type:ty),*);)*) => {
        $(
            #[inline]
            pub unsafe fn $symbol($($parameter: $type),*) -> CUresult {
                type Signature = unsafe extern "C" fn($($type),*) -> CUresult;
                static ADDRESS: LazyLock<usize> =
                    LazyLock::new(|| address_of(stringify!($symbol)) as usize);
                // SAFETY: The table gives the signature, and the caller keeps the contract.
                unsafe { std::mem::transmute::<usize, Signature>(*ADDRESS)($($parameter),*) }
            }
        )*

        pub static ENTRY_POINTS: &[EntryPoint] = &[$(EntryPoint {
            symbol: stringify!($symbol),
            name: $name,
            version: $version,
            default_stream: DefaultStream::$stream,
        }),*];
    };
}

with_entry_points!(import);
