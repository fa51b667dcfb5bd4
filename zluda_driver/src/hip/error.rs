//! A failed HIP call, and its meaning to a CUDA program.

use std::fmt;

use cuda_sys::*;
use hip_sys::hipError_t;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub struct Error {
    pub(super) function: &'static str,
    pub(super) code: hipError_t,
}

impl Error {
    pub fn cuda_code(&self) -> CUresult {
        match self.code {
            hipError_t::hipErrorInvalidConfiguration | hipError_t::hipErrorInvalidDevicePointer => {
                CUDA_ERROR_INVALID_VALUE
            }
            // Where both APIs have a code, they give it the same number and meaning.
            hipError_t(number) if CUresult(number).name().is_some() => CUresult(number),
            _ => CUDA_ERROR_UNKNOWN,
        }
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.code == hipError_t::hipErrorOutOfMemory
    }

    /// Whether a kernel went wrong, as opposed to the call that reported it.
    pub(super) fn is_fault(&self) -> bool {
        matches!(
            self.cuda_code(),
            CUDA_ERROR_ILLEGAL_ADDRESS
                | CUDA_ERROR_LAUNCH_TIMEOUT
                | CUDA_ERROR_ASSERT
                | CUDA_ERROR_HARDWARE_STACK_ERROR
                | CUDA_ERROR_ILLEGAL_INSTRUCTION
                | CUDA_ERROR_MISALIGNED_ADDRESS
                | CUDA_ERROR_LAUNCH_FAILED
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_fault() {
            f.write_str("a kernel faulted, and this process cannot use the GPU any more")
        } else {
            write!(f, "{} failed with error {}", self.function, self.code.0)
        }
    }
}
