//! The linker.

use super::prelude::*;
use crate::ffi::JitOptions;
use crate::objects::code::link::Link;

pub use cuLinkAddData_v2 as cuLinkAddData;
pub use cuLinkAddFile_v2 as cuLinkAddFile;
pub use cuLinkCreate_v2 as cuLinkCreate;

/// The options that only the link as a whole can have.
const WHOLE_LINK_OPTIONS: [CUjit_option; 5] = [
    CU_JIT_WALL_TIME,
    CU_JIT_INFO_LOG_BUFFER,
    CU_JIT_ERROR_LOG_BUFFER,
    CU_JIT_TARGET_FROM_CUCONTEXT,
    CU_JIT_TARGET,
];

pub unsafe fn cuLinkCreate_v2(
    _: Arc<Context>,
    count: c_uint,
    keys: *mut CUjit_option,
    values: *mut *mut c_void,
    link: Out<CUlinkState>,
) -> Result {
    // SAFETY: The pointers are to options, whose results live as long as the link.
    let options = unsafe { JitOptions::new(count, keys, values) }?;
    link.finish(Link::new(options.report()).handle.raw())
}

pub unsafe fn cuLinkAddData_v2(
    _: &Driver,
    link: Arc<Link>,
    kind: CUjitInputType,
    data: *mut c_void,
    size: usize,
    name: *const c_char,
    count: c_uint,
    keys: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result {
    require(!data.is_null() && size > 0, "there is no data")?;
    require(isize::try_from(size).is_ok(), "the size is impossible")?;
    // SAFETY: The pointers are to options, to `size` bytes, and to a C string or nothing.
    let (data, name) = unsafe {
        check_input_options(&JitOptions::new(count, keys, values)?)?;
        let name = (!name.is_null()).then(|| CStr::from_ptr(name));
        (std::slice::from_raw_parts(data.cast(), size), name)
    };
    link.add_data(kind, data, name)
}

pub unsafe fn cuLinkAddFile_v2(
    _: &Driver,
    link: Arc<Link>,
    kind: CUjitInputType,
    path: &CStr,
    count: c_uint,
    keys: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result {
    // SAFETY: The pointers are to options.
    check_input_options(&unsafe { JitOptions::new(count, keys, values) }?)?;
    link.add_file(kind, path)
}

fn check_input_options(options: &JitOptions) -> Result {
    let misplaced = WHOLE_LINK_OPTIONS.into_iter().any(|key| options.has(key));
    require(!misplaced, "an option belongs to cuLinkCreate")
}

pub fn cuLinkComplete(
    _: &Driver,
    link: Arc<Link>,
    image: Out<*mut c_void>,
    size: Option<Out<usize>>,
) -> Result {
    let (address, length) = link.complete()?;
    size.inspect(|out| out.set(length));
    image.finish(address.cast())
}

pub fn cuLinkDestroy(_: &Driver, link: Handle<Link>) -> Result {
    link.remove().map(drop)
}
