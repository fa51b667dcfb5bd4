//! A context of a test's own.

use crate::api::*;
use crate::{Check, Result, output};

/// A new context on device 0, which is current on its thread until it is dropped.
pub struct Context(pub CUcontext);

impl Context {
    pub fn new() -> Result<Self> {
        // SAFETY: The only pointer is to a local.
        unsafe {
            cuInit(0).check()?;
            output(|context| cuCtxCreate_v2(context, 0, 0)).map(Self)
        }
    }

    pub fn synchronize(&self) -> Result {
        // SAFETY: The call has no arguments.
        unsafe { cuCtxSynchronize() }.check()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: The context is alive, and all that borrows it is gone.
        unsafe { cuCtxDestroy_v2(self.0) };
    }
}
