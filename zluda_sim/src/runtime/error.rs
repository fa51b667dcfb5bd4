//! Why a call fails.

use std::{fmt::Display, io::Write};

use hip_sys::hipError_t;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// An answer that the caller may well expect, such as "not ready".
    #[error("HIP error {}", .0.0)]
    Code(hipError_t),
    /// A broken rule, of which the code alone would say too little.
    #[error("{reason}")]
    Explained { code: hipError_t, reason: String },
}

impl Error {
    pub const INVALID_VALUE: Self = Self::Code(hipError_t::hipErrorInvalidValue);
    pub const OUT_OF_MEMORY: Self = Self::Code(hipError_t::hipErrorOutOfMemory);

    pub fn explained(code: hipError_t, reason: impl Display) -> Self {
        Self::Explained {
            code,
            reason: reason.to_string(),
        }
    }

    pub fn invalid(reason: impl Display) -> Self {
        Self::explained(hipError_t::hipErrorInvalidValue, reason)
    }
}

impl From<hipError_t> for Error {
    fn from(code: hipError_t) -> Self {
        Self::Code(code)
    }
}

/// Prints the error's reason, if it has one, and gives its code.
pub fn report(error: Error) -> hipError_t {
    match error {
        Error::Code(code) => code,
        Error::Explained { code, reason } => {
            // A closed stderr is no reason to fail in some other way.
            let _ = writeln!(std::io::stderr(), "zluda_sim: {reason}");
            code
        }
    }
}
