//! A stand-in for HIP whose launches cost nothing, so that all that is left of a launch is ours.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use super::{StandIn, function};
use crate::api::*;
use crate::{Check, Context, Result, new_library, output};

const PTX: &CStr = c".version 8.0
.target sm_75
.address_size 64
.visible .entry idle(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d) {
    .reg .u64 %a;
    ld.param.u64 %a, [a];
    red.global.max.s32 [%a], 1;
    ret;
}";

pub fn build() -> StandIn {
    StandIn::build("idle.c", &[])
}

/// What the calling thread has done so far.
#[derive(Clone, Copy)]
pub struct Counters {
    pub launches: extern "C" fn() -> usize,
    pub allocations: extern "C" fn() -> usize,
}

impl Counters {
    /// `None` in a process that does not have the stand-in.
    pub fn find() -> Option<Self> {
        // SAFETY: Both functions have that type.
        let find = |name| unsafe { function(name) };
        Some(Self {
            launches: find("launches_of_thread")?,
            allocations: find("allocations_of_thread")?,
        })
    }
}

/// A kernel with four parameters and an atomic, for which a launch checks a pointer, by each
/// kind of handle that a launch takes.
pub fn kernels(_: &Context) -> Result<[(&'static str, CUfunction); 2]> {
    let library = new_library(PTX.to_bytes())?;
    // SAFETY: The library is alive, and the name is a C string.
    unsafe {
        let kernel = output(|kernel| cuLibraryGetKernel(kernel, library, c"idle".as_ptr()))?;
        let function = output(|function| cuKernelGetFunction(function, kernel))?;
        Ok([("CUfunction", function), ("CUkernel", kernel.cast())])
    }
}

/// A stream of each kind, for the calling thread.
pub fn streams() -> Result<[(&'static str, CUstream); 3]> {
    // SAFETY: The pointer is to a local.
    let created = output(|stream| unsafe { cuStreamCreate(stream, 0) })?;
    Ok([
        ("created", created),
        ("legacy", CU_STREAM_LEGACY),
        ("per-thread", CU_STREAM_PER_THREAD),
    ])
}

/// Launches one of [`kernels`], with `address` for each argument.
///
/// # Safety
///
/// The handles must be alive.
pub unsafe fn launch(
    kernel: CUfunction,
    stream: CUstream,
    mut address: CUdeviceptr,
    times: usize,
) -> Result {
    let mut arguments = [(&raw mut address).cast::<c_void>(); 4];
    let (arguments, extra) = (arguments.as_mut_ptr(), null_mut());
    (0..times).try_for_each(|_| {
        // SAFETY: The arguments are the kernel's.
        unsafe { cuLaunchKernel(kernel, 8, 1, 1, 256, 1, 1, 0, stream, arguments, extra) }.check()
    })
}
