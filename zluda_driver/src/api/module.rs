//! Modules, and the functions and variables in them.

use super::image::{load_from_file, load_from_memory};
use super::prelude::*;
use crate::ffi::JitOptions;
use crate::objects::code::module::{Module, Origin};
use crate::objects::code::program::Demands;
use crate::objects::code::variable::Variable;

pub fn cuModuleLoad(context: Arc<Context>, module: Out<CUmodule>, path: &CStr) -> Result {
    let loaded = Module::new(
        load_from_file(path, Demands::default())?,
        &context,
        Origin::Loaded,
    )?;
    module.finish(loaded.handle.raw())
}

pub unsafe fn cuModuleLoadData(
    context: Arc<Context>,
    module: Out<CUmodule>,
    image: *const c_void,
) -> Result {
    // SAFETY: The pointer is to an image.
    let program = unsafe { load_from_memory(image, Demands::default()) }?;
    module.finish(Module::new(program, &context, Origin::Loaded)?.handle.raw())
}

pub use cuModuleLoadData as cuModuleLoadFatBinary;

pub unsafe fn cuModuleLoadDataEx(
    context: Arc<Context>,
    module: Out<CUmodule>,
    image: *const c_void,
    count: c_uint,
    keys: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result {
    // SAFETY: The pointers are to options and an image.
    let loaded = unsafe {
        let options = JitOptions::new(count, keys, values)?;
        options.reporting(|| {
            Module::new(
                load_from_memory(image, options.demands())?,
                &context,
                Origin::Loaded,
            )
        })?
    };
    module.finish(loaded.handle.raw())
}

pub fn cuModuleUnload(_: &Driver, module: Arc<Module>) -> Result {
    module.unload()
}

pub fn cuModuleGetLoadingMode(driver: &Driver, mode: Out<CUmoduleLoadingMode>) -> Result {
    mode.finish(match driver.settings.eager_loading {
        true => CU_MODULE_EAGER_LOADING,
        false => CU_MODULE_LAZY_LOADING,
    })
}

pub fn cuModuleGetFunction(
    _: &Driver,
    function: Out<CUfunction>,
    module: Arc<Module>,
    name: &CStr,
) -> Result {
    function.finish(module.function(name)?.raw())
}

pub fn cuModuleGetFunctionCount(_: &Driver, count: Out<c_uint>, module: Arc<Module>) -> Result {
    count.finish(module.program.kernel_count() as c_uint)
}

pub unsafe fn cuModuleEnumerateFunctions(
    _: &Driver,
    functions: Out<CUfunction>,
    capacity: c_uint,
    module: Arc<Module>,
) -> Result {
    let indices = (0..module.program.kernel_count()).take(capacity as usize);
    // SAFETY: The array has this capacity.
    unsafe { functions.set_all(indices.map(|index| module.function_at(index).raw())) };
    Ok(())
}

pub fn cuModuleGetGlobal_v2(
    _: &Driver,
    address: Option<Out<CUdeviceptr>>,
    size: Option<Out<usize>>,
    module: Arc<Module>,
    name: &CStr,
) -> Result {
    describe_variable(module.variable(name)?, address, size)
}

pub(super) fn describe_variable(
    variable: &Variable,
    address: Option<Out<CUdeviceptr>>,
    size: Option<Out<usize>>,
) -> Result {
    require(address.is_some() || size.is_some(), "both results are null")?;
    address.inspect(|out| out.set(variable.address));
    size.inspect(|out| out.set(variable.size));
    Ok(())
}
