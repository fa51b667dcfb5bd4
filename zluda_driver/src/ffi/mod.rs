//! The C boundary: turns a Rust function into one that C can call with anything.
//!
//! The Rust function's first parameter is a [`Precondition`], which says what state the call needs.
//! Each further one is an [`Argument`], whose type says how the raw value is checked. They are
//! checked from left to right, and the first failure is the call's result.

mod argument;
#[cfg(target_arch = "x86_64")]
mod float_mode;
mod jit_options;
mod precondition;

use std::panic::{AssertUnwindSafe, catch_unwind};

use cuda_sys::{CUDA_ERROR_NOT_READY, CUDA_SUCCESS, CUresult};

pub use argument::{Argument, AsGiven, OrCurrent, slice};
pub use jit_options::JitOptions;
pub use precondition::{Anytime, Bound, Precondition};

use crate::error::{Error, Result};
use crate::report::{error_log, logging};

/// The body of a C function named `$name`, which checks its arguments and calls `$function`.
macro_rules! forward {
    ($name:expr, $default_stream:expr, $function:ident($($argument:ident),*)) => {
        $crate::ffi::boundary($name, &mut || {
            // SAFETY: Our caller keeps the contract of the CUDA function for its pointers.
            #[allow(unused_unsafe)]
            unsafe {
                $function(
                    $crate::ffi::Precondition::check($default_stream)?,
                    $($crate::ffi::Argument::check($argument, $default_stream)?),*
                )
            }
        })
    };
}
pub(crate) use forward;

/// Runs one call. No panic gets out, and a failure is logged with its reason.
pub fn boundary(name: &'static str, call: &mut dyn FnMut() -> Result) -> CUresult {
    #[cfg(target_arch = "x86_64")]
    let _mode = float_mode::DefaultFloatMode::enter();
    let guarded = AssertUnwindSafe(|| {
        logging::init();
        if let Err(error) = call() {
            return report(name, error);
        }
        log::trace!("{name}: {CUDA_SUCCESS}");
        CUDA_SUCCESS
    });
    catch_unwind(guarded).unwrap_or_else(|_| report(name, Error::Panic))
}

#[cold]
fn report(name: &str, error: Error) -> CUresult {
    log::log!(error.level(), "{name}: {}: {error}", error.code());
    // Programs poll for this one, and it is no failure.
    if error.code() != CUDA_ERROR_NOT_READY {
        error_log::record(&format!("{name}: {}: {error}", error.code()));
    }
    error.code()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_code() {
        let code = boundary("cuTest", &mut || panic!("on purpose"));
        assert_eq!(code, cuda_sys::CUDA_ERROR_UNKNOWN);
    }
}
