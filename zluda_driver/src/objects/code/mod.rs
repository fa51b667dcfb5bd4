//! Loaded code.
//!
//! A [`program`] is what no context owns. A [`module`] is a program in one context, and a
//! [`function`] one of its kernels. A [`library`] has a module in each context that uses it.

pub mod function;
pub mod library;
pub mod link;
pub mod module;
mod occupancy;
pub mod program;
pub mod properties;
pub mod variable;

use std::ffi::CStr;

use zluda_jit::ReadError;

use crate::error::{Error, Result};

/// The contents of a file that a program names, and its name for messages.
pub fn read_file(name: &CStr) -> Result<(Vec<u8>, String)> {
    let path = zluda_files::path_from_c(name);
    match zluda_jit::read_file(&path) {
        Ok(bytes) => Ok((bytes, path.display().to_string())),
        Err(ReadError::Io(source)) => Err(Error::File { path, source }),
        Err(ReadError::Refused(error)) => Err(error.into()),
    }
}
