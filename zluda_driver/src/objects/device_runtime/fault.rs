//! The faults that kernels record themselves, which HIP knows nothing of.

use std::fmt;
use std::mem::offset_of;
use std::sync::atomic::Ordering;

use cuda_sys::*;
use zluda_jit::runtime::{self, Cause};

use super::ring::PinnedWords;
use crate::error::Result;
use crate::hip;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub struct Fault {
    cause: Cause,
    detail: u64,
}

impl Fault {
    pub fn code(self) -> CUresult {
        match self.cause {
            Cause::Trap | Cause::Breakpoint | Cause::BadFree => CUDA_ERROR_LAUNCH_FAILED,
            Cause::Assertion => CUDA_ERROR_ASSERT,
            Cause::BadCall => CUDA_ERROR_INVALID_PC,
            Cause::StackOverflow => CUDA_ERROR_HARDWARE_STACK_ERROR,
        }
    }

    /// An assertion has a message of its own.
    pub(super) fn log(self) {
        if self.cause != Cause::Assertion {
            log::warn!("{self}");
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detail = self.detail;
        match self.cause {
            Cause::Trap => write!(f, "a kernel executed `trap`"),
            Cause::Breakpoint => write!(f, "a kernel executed `brkpt`"),
            Cause::Assertion => write!(f, "an assertion failed in a kernel"),
            Cause::BadCall => write!(
                f,
                "a kernel called {detail:#x}, which is no function of that type in its module"
            ),
            Cause::BadFree => write!(f, "a kernel freed {detail:#x}, which is not allocated"),
            Cause::StackOverflow => {
                write!(f, "a kernel ran out of stack: raise CU_LIMIT_STACK_SIZE")
            }
        }
    }
}

pub(super) struct FaultRecord(PinnedWords);

impl FaultRecord {
    pub fn new(device: hip::Device) -> Result<Self> {
        let words = size_of::<runtime::FaultRecord>() / size_of::<u64>();
        PinnedWords::new(device, words).map(Self)
    }

    pub fn device_address(&self) -> u64 {
        self.0.device_address()
    }

    pub fn read(&self) -> Option<Fault> {
        let field =
            |offset: usize| self.0.words()[offset / size_of::<u64>()].load(Ordering::Acquire);
        Some(Fault {
            cause: Cause::from_repr(field(offset_of!(runtime::FaultRecord, cause)))?,
            detail: field(offset_of!(runtime::FaultRecord, detail)),
        })
    }
}
