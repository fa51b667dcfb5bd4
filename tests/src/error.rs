//! Result codes as Rust results.

use std::fmt;

use crate::api::{CUDA_SUCCESS, CUresult};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{code}{}{log}", if log.is_empty() { "" } else { ": " })]
pub struct Error {
    pub code: CUresult,
    /// The JIT's error log, if the call had one.
    pub log: String,
}

/// A failed test prints this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub trait Check {
    fn check(self) -> Result;
}

impl Check for CUresult {
    fn check(self) -> Result {
        let log = String::new();
        match self {
            CUDA_SUCCESS => Ok(()),
            code => Err(Error { code, log }),
        }
    }
}

/// What `call` stores through the pointer that it is given.
pub fn output<T: Default>(call: impl FnOnce(*mut T) -> CUresult) -> Result<T> {
    let mut value = T::default();
    call(&mut value).check()?;
    Ok(value)
}
