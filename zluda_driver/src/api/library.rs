//! Libraries and their kernels, which belong to no context.

use super::context::check_cache_config;
use super::function::describe_parameter;
use super::image::{load_from_file, load_from_memory};
use super::module::describe_variable;
use super::prelude::*;
use crate::ffi::JitOptions;
use crate::objects::code::library::{Kernel, Library};

pub unsafe fn cuLibraryLoadData(
    _: &Driver,
    library: Out<CUlibrary>,
    image: *const c_void,
    jit_keys: *mut CUjit_option,
    jit_values: *mut *mut c_void,
    jit_count: c_uint,
    keys: *mut CUlibraryOption,
    _values: *mut *mut c_void,
    count: c_uint,
) -> Result {
    // SAFETY: The pointers are to options and an image.
    let program = unsafe {
        check_options(ffi::slice(keys, count)?)?;
        let options = JitOptions::new(jit_count, jit_keys, jit_values)?;
        options.reporting(|| load_from_memory(image, options.demands()))?
    };
    library.finish(Library::new(program).handle.raw())
}

pub unsafe fn cuLibraryLoadFromFile(
    _: &Driver,
    library: Out<CUlibrary>,
    path: &CStr,
    jit_keys: *mut CUjit_option,
    jit_values: *mut *mut c_void,
    jit_count: c_uint,
    keys: *mut CUlibraryOption,
    _values: *mut *mut c_void,
    count: c_uint,
) -> Result {
    // SAFETY: The pointers are to options.
    let program = unsafe {
        check_options(ffi::slice(keys, count)?)?;
        let options = JitOptions::new(jit_count, jit_keys, jit_values)?;
        options.reporting(|| load_from_file(path, options.demands()))?
    };
    library.finish(Library::new(program).handle.raw())
}

/// We need neither the image to be preserved nor a table of unified functions.
fn check_options(keys: &[CUlibraryOption]) -> Result {
    let known = keys.iter().all(|key| key.0 < CU_LIBRARY_NUM_OPTIONS.0);
    require(known, "unknown library option")
}

pub fn cuLibraryUnload(_: &Driver, library: Arc<Library>) -> Result {
    library.unload()
}

pub fn cuLibraryGetKernel(
    _: &Driver,
    kernel: Out<CUkernel>,
    library: Arc<Library>,
    name: &CStr,
) -> Result {
    kernel.finish(library.kernel_at(library.program.find_kernel(name)?).raw())
}

pub fn cuLibraryGetKernelCount(_: &Driver, count: Out<c_uint>, library: Arc<Library>) -> Result {
    count.finish(library.program.kernel_count() as c_uint)
}

pub unsafe fn cuLibraryEnumerateKernels(
    _: &Driver,
    kernels: Out<CUkernel>,
    capacity: c_uint,
    library: Arc<Library>,
) -> Result {
    let indices = (0..library.program.kernel_count()).take(capacity as usize);
    // SAFETY: The array has this capacity.
    unsafe { kernels.set_all(indices.map(|index| library.kernel_at(index).raw())) };
    Ok(())
}

pub fn cuLibraryGetModule(
    context: Arc<Context>,
    module: Out<CUmodule>,
    library: Arc<Library>,
) -> Result {
    module.finish(library.module_in(context.handle)?.handle.raw())
}

pub fn cuLibraryGetGlobal(
    context: Arc<Context>,
    address: Option<Out<CUdeviceptr>>,
    size: Option<Out<usize>>,
    library: Arc<Library>,
    name: &CStr,
) -> Result {
    let module = library.module_in(context.handle)?;
    describe_variable(module.variable(name)?, address, size)
}

pub fn cuLibraryGetManaged(
    _: &Driver,
    address: Option<Out<CUdeviceptr>>,
    size: Option<Out<usize>>,
    library: Arc<Library>,
    name: &CStr,
) -> Result {
    describe_variable(library.program.managed_variable(name)?, address, size)
}

pub fn cuKernelGetFunction(
    context: Arc<Context>,
    out: Out<CUfunction>,
    kernel: Arc<Kernel>,
) -> Result {
    let function = kernel.function_in(context.handle)?;
    function.load()?;
    out.finish(function.handle.raw())
}

pub fn cuKernelGetLibrary(_: &Driver, library: Out<CUlibrary>, kernel: Arc<Kernel>) -> Result {
    library.finish(kernel.library.handle.raw())
}

pub fn cuKernelGetName(_: &Driver, name: Out<*const c_char>, kernel: Arc<Kernel>) -> Result {
    name.finish(kernel.library.program.kernel_name(kernel.index).as_ptr())
}

pub fn cuKernelGetParamCount(_: &Driver, kernel: Arc<Kernel>, count: Out<usize>) -> Result {
    count.finish(kernel.library.program.kernel_parameters(kernel.index).len())
}

pub fn cuKernelGetParamInfo(
    _: &Driver,
    kernel: Arc<Kernel>,
    index: usize,
    offset: Out<usize>,
    size: Option<Out<usize>>,
) -> Result {
    let parameters = kernel.library.program.kernel_parameters(kernel.index);
    describe_parameter(parameters.get(index), offset, size)
}

pub fn cuKernelGetAttribute(
    _: &Driver,
    value: Out<c_int>,
    attribute: CUfunction_attribute,
    kernel: Arc<Kernel>,
    device: &'static Device,
) -> Result {
    let properties = kernel.library.program.properties(kernel.index, device)?;
    value.finish(properties.attribute(attribute)?)
}

pub fn cuKernelSetAttribute(
    _: &Driver,
    attribute: CUfunction_attribute,
    value: c_int,
    kernel: Arc<Kernel>,
    device: &'static Device,
) -> Result {
    let properties = kernel.library.program.properties(kernel.index, device)?;
    properties.set_attribute(attribute, value)
}

/// A hint without effect: the caches and shared memory have fixed sizes.
pub fn cuKernelSetCacheConfig(
    _: &Driver,
    _: Arc<Kernel>,
    config: CUfunc_cache,
    _: &Device,
) -> Result {
    check_cache_config(config)
}
