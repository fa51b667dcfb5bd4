//! Modules, functions and launches.

use std::{
    ffi::{CStr, c_char, c_void},
    slice,
};

use hip_sys::{
    HIP_LAUNCH_PARAM_BUFFER_POINTER, HIP_LAUNCH_PARAM_BUFFER_SIZE, HIP_LAUNCH_PARAM_END,
    hipError_t, hipFunction_attribute as Attribute, hipFunction_t, hipModule_t, hipStream_t,
};

use super::{Out, answer, call, find_stream, handle};
use crate::{
    loader,
    runtime::{Arguments, Error, Function, Module, Result, Shape},
};

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLoadData(
    module: Out<hipModule_t>,
    image: *const c_void,
) -> hipError_t {
    answer(module, |runtime| {
        if image.is_null() {
            return Err(Error::INVALID_VALUE);
        }
        // SAFETY: the image is as long as its headers say, and stays until the module is unloaded.
        let prefix = |bytes| unsafe { slice::from_raw_parts(image.cast::<u8>(), bytes) };
        let module = Module::load(runtime, prefix(loader::image_size(prefix)?))?;
        Ok(handle(runtime.modules.insert(module.into())))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipModuleUnload(module: hipModule_t) -> hipError_t {
    call(|runtime| runtime.modules.remove(module.addr())?.unload(runtime))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleGetFunction(
    function: Out<hipFunction_t>,
    module: hipModule_t,
    name: *const c_char,
) -> hipError_t {
    answer(function, |runtime| {
        if name.is_null() {
            return Err(Error::INVALID_VALUE);
        }
        // SAFETY: the caller passes a C string.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
        runtime
            .modules
            .get(module.addr())?
            .function(runtime, &name)
            .map(handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipFuncGetAttribute(
    value: Out<i32>,
    attribute: Attribute,
    function: hipFunction_t,
) -> hipError_t {
    answer(value, |runtime| {
        let function = runtime.functions.get(function.addr())?;
        let (metadata, descriptor) = (&function.metadata, &function.code.descriptor);
        let value = match attribute {
            Attribute::HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => metadata.max_workgroup_size,
            Attribute::HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => descriptor.lds_bytes,
            Attribute::HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => descriptor.scratch_bytes,
            Attribute::HIP_FUNC_ATTRIBUTE_NUM_REGS => metadata.vgprs,
            Attribute::HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => function
                .device
                .processor
                .lds_bytes
                .saturating_sub(descriptor.lds_bytes),
            _ => return Err(hipError_t::hipErrorNotSupported.into()),
        };
        Ok(value as i32)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLaunchKernel(
    function: hipFunction_t,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_lds_bytes: u32,
    stream: hipStream_t,
    parameters: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> hipError_t {
    call(|runtime| {
        let function = runtime.functions.get(function.addr())?;
        let arguments = match (parameters.is_null(), extra.is_null()) {
            (true, true) => Arguments::Separate(Vec::new()),
            // SAFETY: the caller passes a pointer to each of the function's parameters.
            (false, true) => unsafe { separate(&function, parameters) }?,
            // SAFETY: the caller passes a well-formed list.
            (true, false) => unsafe { packed(extra) }?,
            (false, false) => {
                return Err(Error::invalid(
                    "a launch has both `kernelParams` and `extra`",
                ));
            }
        };
        let shape = Shape {
            grid: [grid_x, grid_y, grid_z],
            block: [block_x, block_y, block_z],
            dynamic_lds_bytes,
        };
        function.launch(runtime, &*find_stream(runtime, stream)?, shape, &arguments)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLaunchCooperativeKernel(
    function: hipFunction_t,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_lds_bytes: u32,
    stream: hipStream_t,
    parameters: *mut *mut c_void,
) -> hipError_t {
    call(|runtime| {
        let function = runtime.functions.get(function.addr())?;
        let arguments = match parameters.is_null() {
            true => Arguments::Separate(Vec::new()),
            // SAFETY: the caller passes a pointer to each of the function's parameters.
            false => unsafe { separate(&function, parameters) }?,
        };
        let shape = Shape {
            grid: [grid_x, grid_y, grid_z],
            block: [block_x, block_y, block_z],
            dynamic_lds_bytes,
        };
        if !runtime.profile.cooperative_launch {
            let reason = "this runtime has no cooperative launch";
            return Err(Error::explained(hipError_t::hipErrorNotSupported, reason));
        }
        function.check_residency(shape)?;
        function.launch(runtime, &*find_stream(runtime, stream)?, shape, &arguments)
    })
}

/// # Safety
/// `parameters` must hold a pointer for each parameter, null or valid for its size.
unsafe fn separate<'a>(function: &Function, parameters: *mut *mut c_void) -> Result<Arguments<'a>> {
    // SAFETY: the caller's promise.
    let parameter = |(index, size)| unsafe { bytes(*parameters.add(index), size) };
    function
        .parameter_sizes()
        .enumerate()
        .map(parameter)
        .collect::<Result<_>>()
        .map(Arguments::Separate)
}

/// # Safety
/// `extra` must be pairs of a key and its value, up to an end marker.
unsafe fn packed<'a>(extra: *mut *mut c_void) -> Result<Arguments<'a>> {
    // SAFETY: an entry is read only if no end marker came before it.
    let entry = |index| unsafe { *extra.add(index) };
    let keys = [
        HIP_LAUNCH_PARAM_BUFFER_POINTER,
        HIP_LAUNCH_PARAM_BUFFER_SIZE,
        HIP_LAUNCH_PARAM_END,
    ];
    if !keys
        .iter()
        .enumerate()
        .all(|(index, &key)| entry(2 * index) == key)
    {
        return Err(Error::invalid(
            "`extra` must be pointer, size, end, in that order",
        ));
    }
    // SAFETY: the values are a buffer and the address of its size.
    unsafe {
        let size = entry(3)
            .cast::<usize>()
            .as_ref()
            .ok_or(Error::INVALID_VALUE)?;
        bytes(entry(1), *size).map(Arguments::Packed)
    }
}

/// # Safety
/// `pointer` must be null, or valid for `size` bytes.
unsafe fn bytes<'a>(pointer: *mut c_void, size: usize) -> Result<&'a [u8]> {
    match size {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(Error::INVALID_VALUE),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts(pointer.cast(), size) }),
    }
}
