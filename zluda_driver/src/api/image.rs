//! What loading a module and a library have in common: the image.

use zluda_jit::{Checking, Image};

use super::prelude::*;
use crate::objects::program::Program;
use crate::os;

/// # Safety
///
/// `image` must be null or the start of a whole image.
pub unsafe fn load_from_memory(image: *const c_void, checking: Checking) -> Result<Arc<Program>> {
    require(!image.is_null(), "the image is null")?;
    // SAFETY: The caller vouches for the image, and a program copies what it needs.
    Program::load(&unsafe { Image::from_address(image) }, None, checking)
}

pub fn load_from_file(name: &CStr, checking: Checking) -> Result<Arc<Program>> {
    let path = &os::path_from_c(name);
    let bytes = std::fs::read(path).map_err(|source| Error::File {
        path: path.to_owned(),
        source,
    })?;
    let image = Image::from_bytes(&bytes);
    Program::load(&image, Some(&path.to_string_lossy()), checking)
}
