//! The launches of CUDA 3, whose shape and arguments are stored in the function call by call.

use super::prelude::*;
use crate::hip::Shape;
use crate::objects::code::function::Function;
use crate::objects::device::MAX_THREADS_PER_BLOCK;
use crate::objects::launch::{Arguments, Launch};
use crate::objects::texture::Reference;

const MAX_PARAMETER_BYTES: usize = zluda_jit::MAX_PARAM_BYTES as usize;

pub fn cuFuncSetBlockShape(
    _: &Driver,
    function: Arc<Function>,
    x: c_int,
    y: c_int,
    z: c_int,
) -> Result {
    let block = [x, y, z].map(c_int::cast_unsigned);
    let threads = block.into_iter().fold(1, u32::saturating_mul);
    require(
        (1..=MAX_THREADS_PER_BLOCK).contains(&threads),
        "the block is empty or too large",
    )?;
    function.staged.lock().block = block;
    Ok(())
}

pub fn cuFuncSetSharedSize(_: &Driver, function: Arc<Function>, bytes: c_uint) -> Result {
    require(
        bytes <= function.properties()?.max_dynamic_shared_bytes(),
        "that is too much shared memory",
    )?;
    function.staged.lock().dynamic_shared_bytes = bytes;
    Ok(())
}

pub fn cuParamSetSize(_: &Driver, function: Arc<Function>, bytes: c_uint) -> Result {
    require(
        bytes as usize <= MAX_PARAMETER_BYTES,
        "the parameters are too large",
    )?;
    function.staged.lock().argument_bytes = bytes as usize;
    Ok(())
}

fn store(function: &Function, offset: c_int, value: &[u8]) -> Result {
    let start = offset.cast_unsigned() as usize;
    let end = start + value.len();
    require(end <= MAX_PARAMETER_BYTES, "the offset is out of range")?;
    let arguments = &mut function.staged.lock().arguments;
    arguments.resize(arguments.len().max(end), 0);
    arguments[start..end].copy_from_slice(value);
    Ok(())
}

pub fn cuParamSeti(_: &Driver, function: Arc<Function>, offset: c_int, value: c_uint) -> Result {
    store(&function, offset, &value.to_ne_bytes())
}

pub fn cuParamSetf(_: &Driver, function: Arc<Function>, offset: c_int, value: f32) -> Result {
    store(&function, offset, &value.to_ne_bytes())
}

pub unsafe fn cuParamSetv(
    _: &Driver,
    function: Arc<Function>,
    offset: c_int,
    value: *mut c_void,
    bytes: c_uint,
) -> Result {
    // SAFETY: The value has this many bytes.
    store(&function, offset, unsafe {
        ffi::slice(value.cast::<u8>(), bytes)
    }?)
}

/// A kernel sees all its module's references without this.
pub fn cuParamSetTexRef(_: &Driver, _: Arc<Function>, unit: c_int, _: Arc<Reference>) -> Result {
    require(
        unit == CU_PARAM_TR_DEFAULT as c_int,
        "the unit must be the default",
    )
}

pub fn cuLaunch(stream: Arc<Stream>, function: Arc<Function>) -> Result {
    cuLaunchGrid(stream, function, 1, 1)
}

pub fn cuLaunchGrid(
    stream: Arc<Stream>,
    function: Arc<Function>,
    width: c_int,
    height: c_int,
) -> Result {
    let mut staged = function.staged.lock().clone();
    let shape = Shape {
        grid: [width.cast_unsigned(), height.cast_unsigned(), 1],
        block: staged.block,
        dynamic_shared_bytes: staged.dynamic_shared_bytes,
        cooperative: false,
    };
    staged.arguments.resize(staged.argument_bytes, 0);
    let arguments = Arguments::Packed {
        start: staged.arguments.as_mut_ptr().cast(),
        size: staged.argument_bytes,
    };
    // SAFETY: The buffer has the size that it claims.
    unsafe { Launch::new(&function, shape, arguments) }?.submit(Driver::get()?, &stream)
}

pub fn cuLaunchGridAsync(
    _: &Driver,
    function: Arc<Function>,
    width: c_int,
    height: c_int,
    stream: Arc<Stream>,
) -> Result {
    cuLaunchGrid(stream, function, width, height)
}
