//! What loading a module and a library have in common: the image.

use zluda_jit::Image;

use super::prelude::*;
use crate::objects::code::program::{Demands, Program};
use crate::objects::code::read_file;

/// # Safety
///
/// `image` must be null or the start of a whole image.
pub unsafe fn load_from_memory(image: *const c_void, demands: Demands) -> Result<Arc<Program>> {
    require(!image.is_null(), "the image is null")?;
    // SAFETY: The caller vouches for the image, and a program copies what it needs.
    Program::load(&unsafe { Image::from_address(image) }, None, demands)
}

pub fn load_from_file(name: &CStr, demands: Demands) -> Result<Arc<Program>> {
    let (bytes, name) = read_file(name)?;
    Program::load(&Image::from_bytes(&bytes), Some(&name), demands)
}
