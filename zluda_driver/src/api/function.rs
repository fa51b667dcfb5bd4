//! A function's name, parameters and attributes.

use super::context::{check_bank_config, check_cache_config};
use super::prelude::*;
use crate::objects::code::function::Function;

pub fn cuFuncGetAttribute(
    _: &Driver,
    value: Out<c_int>,
    attribute: CUfunction_attribute,
    function: Arc<Function>,
) -> Result {
    value.finish(function.properties()?.attribute(attribute)?)
}

pub fn cuFuncSetAttribute(
    _: &Driver,
    function: Arc<Function>,
    attribute: CUfunction_attribute,
    value: c_int,
) -> Result {
    function.properties()?.set_attribute(attribute, value)
}

/// A hint without effect: the caches and shared memory have fixed sizes.
pub fn cuFuncSetCacheConfig(_: &Driver, _: Arc<Function>, config: CUfunc_cache) -> Result {
    check_cache_config(config)
}

/// A hint without effect: the bank size is fixed.
pub fn cuFuncSetSharedMemConfig(_: &Driver, _: Arc<Function>, config: CUsharedconfig) -> Result {
    check_bank_config(config)
}

pub fn cuFuncGetModule(_: &Driver, module: Out<CUmodule>, function: Arc<Function>) -> Result {
    module.finish(function.module.handle.raw())
}

pub fn cuFuncGetName(_: &Driver, name: Out<*const c_char>, function: Arc<Function>) -> Result {
    name.finish(function.module.program.kernel_name(function.index).as_ptr())
}

pub fn cuFuncGetParamCount(_: &Driver, function: Arc<Function>, count: Out<usize>) -> Result {
    let parameters = function.module.program.kernel_parameters(function.index);
    count.finish(parameters.len())
}

pub fn cuFuncGetParamInfo(
    _: &Driver,
    function: Arc<Function>,
    index: usize,
    offset: Out<usize>,
    size: Option<Out<usize>>,
) -> Result {
    let parameters = function.module.program.kernel_parameters(function.index);
    describe_parameter(parameters.get(index), offset, size)
}

pub(super) fn describe_parameter(
    parameter: Option<&zluda_jit::Param>,
    offset: Out<usize>,
    size: Option<Out<usize>>,
) -> Result {
    let parameter = parameter.ok_or(Error::InvalidValue("there is no such parameter"))?;
    size.inspect(|out| out.set(parameter.size as usize));
    offset.finish(parameter.offset as usize)
}

pub fn cuFuncIsLoaded(
    _: &Driver,
    state: Out<CUfunctionLoadingState>,
    function: Arc<Function>,
) -> Result {
    state.finish(match function.is_loaded() {
        true => CU_FUNCTION_LOADING_STATE_LOADED,
        false => CU_FUNCTION_LOADING_STATE_UNLOADED,
    })
}

pub fn cuFuncLoad(_: &Driver, function: Arc<Function>) -> Result {
    function.load()
}
