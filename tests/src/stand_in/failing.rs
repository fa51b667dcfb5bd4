//! A stand-in for HIP in which a test makes one call fail.

use std::ffi::c_long;

use super::{StandIn, function};
use crate::{os, software_gpu};

pub fn build() -> StandIn {
    let mut names = os::exported_names(&software_gpu::path());
    // Those that name errors return no code.
    names.retain(|name| name.starts_with("hip") && !name.starts_with("hipGetError"));
    let list = String::from_iter(names.iter().map(|name| format!("FUNCTION({name}) ")));
    StandIn::build("failing.c", &[format!("-DEACH_FUNCTION={list}")])
}

/// Runs `work`, in which HIP's `nth` call fails, counting from 1. Also tells whether it came.
///
/// # Panics
///
/// In a process that does not have the stand-in.
pub fn with_failure<T>(nth: u16, work: impl FnOnce() -> T) -> (T, bool) {
    // SAFETY: That is its type.
    let fail_call = unsafe { function::<extern "C" fn(c_long) -> bool>("fail_call") };
    let fail_call = fail_call.expect("the stand-in is loaded");
    fail_call(nth.into());
    (work(), fail_call(0))
}
