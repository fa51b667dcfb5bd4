//! The exported symbols, one for each row of `nvml-sys`'s table.
//!
//! A symbol calls the function of its name in [`crate::api`], and returns
//! `NVML_ERROR_NOT_SUPPORTED` if there is none. A misspelt one shows up as dead code.

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

use nvml_sys::*;

use crate::Result;
use crate::ffi::{Argument, Ignored};

macro_rules! export {
    ($($symbol:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol($($parameter: $type),*) -> nvmlReturn_t {
            #[allow(dead_code, unused_variables)]
            fn $symbol($($parameter: Ignored),*) -> Result {
                Err(NVML_ERROR_NOT_SUPPORTED)
            }
            // In this inner scope an implementation, if there is one, shadows the above.
            #[allow(unused_imports, unused_unsafe)]
            {
                use crate::api::*;
                // SAFETY: The caller keeps NVML's contract for its pointers and lengths.
                answer(&|| unsafe { $symbol($(Argument::from_c($parameter)?),*) })
            }
        }
    )*};
}

with_entry_points!(export);

fn answer(call: &dyn Fn() -> Result) -> nvmlReturn_t {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.err().unwrap_or(NVML_SUCCESS),
        Err(_) => NVML_ERROR_UNKNOWN,
    }
}

#[unsafe(no_mangle)]
extern "C" fn nvmlErrorString(code: nvmlReturn_t) -> *const c_char {
    crate::api::error_text(code).as_ptr()
}
