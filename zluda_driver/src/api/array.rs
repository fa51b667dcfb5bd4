//! Arrays and mipmapped arrays, and linear copies to and from them.

use super::prelude::*;
use crate::objects::texture::{Array, Mipmap};
use crate::objects::transfer::{Extent, Mode, Region};

pub fn cuArrayCreate_v2(
    context: Arc<Context>,
    array: Out<CUarray>,
    shape: &CUDA_ARRAY_DESCRIPTOR,
) -> Result {
    let shape = CUDA_ARRAY3D_DESCRIPTOR {
        Width: shape.Width,
        Height: shape.Height,
        Depth: 0,
        Format: shape.Format,
        NumChannels: shape.NumChannels,
        Flags: 0,
    };
    cuArray3DCreate_v2(context, array, &shape)
}

pub fn cuArray3DCreate_v2(
    context: Arc<Context>,
    array: Out<CUarray>,
    shape: &CUDA_ARRAY3D_DESCRIPTOR,
) -> Result {
    array.finish(Array::create(&context, *shape)?.handle.raw())
}

pub fn cuArrayDestroy(_: &Driver, array: Arc<Array>) -> Result {
    array.destroy()
}

pub fn cuArrayGetDescriptor_v2(
    _: &Driver,
    shape: Out<CUDA_ARRAY_DESCRIPTOR>,
    array: Arc<Array>,
) -> Result {
    require(array.shape.Depth == 0, "the array has three dimensions")?;
    shape.finish(CUDA_ARRAY_DESCRIPTOR {
        Width: array.shape.Width,
        Height: array.shape.Height,
        Format: array.shape.Format,
        NumChannels: array.shape.NumChannels,
    })
}

pub fn cuArray3DGetDescriptor_v2(
    _: &Driver,
    shape: Out<CUDA_ARRAY3D_DESCRIPTOR>,
    array: Arc<Array>,
) -> Result {
    shape.finish(array.shape)
}

pub fn cuMipmappedArrayCreate(
    context: Arc<Context>,
    mipmap: Out<CUmipmappedArray>,
    shape: &CUDA_ARRAY3D_DESCRIPTOR,
    levels: c_uint,
) -> Result {
    mipmap.finish(Mipmap::create(&context, *shape, levels)?.handle.raw())
}

pub fn cuMipmappedArrayGetLevel(
    _: &Driver,
    array: Out<CUarray>,
    mipmap: Arc<Mipmap>,
    level: c_uint,
) -> Result {
    let level = mipmap.levels.get(level as usize);
    array.finish(
        level
            .ok_or(Error::InvalidValue("no such level"))?
            .handle
            .raw(),
    )
}

pub fn cuMipmappedArrayDestroy(_: &Driver, mipmap: Arc<Mipmap>) -> Result {
    mipmap.destroy()
}

// These ask about kinds of array that cannot be created here. For all others, this is CUDA's answer.

const NOT_SPARSE: Error = Error::InvalidValue("the array is not sparse");
const NOT_DEFERRED: Error = Error::InvalidValue("the array's mapping is not deferred");

pub fn cuArrayGetPlane(_: &Driver, _: Out<CUarray>, _: Arc<Array>, _: c_uint) -> Result {
    Err(Error::InvalidValue("the array is not planar"))
}

pub fn cuArrayGetSparseProperties(
    _: &Driver,
    _: Out<CUDA_ARRAY_SPARSE_PROPERTIES>,
    _: Arc<Array>,
) -> Result {
    Err(NOT_SPARSE)
}

pub fn cuMipmappedArrayGetSparseProperties(
    _: &Driver,
    _: Out<CUDA_ARRAY_SPARSE_PROPERTIES>,
    _: Arc<Mipmap>,
) -> Result {
    Err(NOT_SPARSE)
}

pub fn cuArrayGetMemoryRequirements(
    _: &Driver,
    _: Out<CUDA_ARRAY_MEMORY_REQUIREMENTS>,
    _: Arc<Array>,
    _: &'static Device,
) -> Result {
    Err(NOT_DEFERRED)
}

pub fn cuMipmappedArrayGetMemoryRequirements(
    _: &Driver,
    _: Out<CUDA_ARRAY_MEMORY_REQUIREMENTS>,
    _: Arc<Mipmap>,
    _: &'static Device,
) -> Result {
    Err(NOT_DEFERRED)
}

/// Some bytes of an array's first row.
fn part(array: &Array, offset: usize, size: usize) -> Result<Region> {
    array.region([offset, 0, 0], Extent::linear(size))
}

pub unsafe fn cuMemcpyHtoA_v2(
    stream: Arc<Stream>,
    to: Arc<Array>,
    offset: usize,
    from: *const c_void,
    size: usize,
) -> Result {
    let (to, from) = (part(&to, offset, size)?, Region::anywhere(from as u64));
    // SAFETY: The program vouches for its pageable memory.
    unsafe { stream.copy(to, from, Extent::linear(size), Mode::Synchronous) }
}

pub unsafe fn cuMemcpyHtoAAsync_v2(
    _: &Driver,
    to: Arc<Array>,
    offset: usize,
    from: *const c_void,
    size: usize,
    stream: Arc<Stream>,
) -> Result {
    let (to, from) = (part(&to, offset, size)?, Region::anywhere(from as u64));
    // SAFETY: The program vouches for its pageable memory.
    unsafe { stream.copy(to, from, Extent::linear(size), Mode::Asynchronous) }
}

pub unsafe fn cuMemcpyAtoH_v2(
    stream: Arc<Stream>,
    to: *mut c_void,
    from: Arc<Array>,
    offset: usize,
    size: usize,
) -> Result {
    let (to, from) = (Region::anywhere(to as u64), part(&from, offset, size)?);
    // SAFETY: The program vouches for its pageable memory.
    unsafe { stream.copy(to, from, Extent::linear(size), Mode::Synchronous) }
}

pub unsafe fn cuMemcpyAtoHAsync_v2(
    _: &Driver,
    to: *mut c_void,
    from: Arc<Array>,
    offset: usize,
    size: usize,
    stream: Arc<Stream>,
) -> Result {
    let (to, from) = (Region::anywhere(to as u64), part(&from, offset, size)?);
    // SAFETY: The program vouches for its pageable memory.
    unsafe { stream.copy(to, from, Extent::linear(size), Mode::Asynchronous) }
}

pub fn cuMemcpyDtoA_v2(
    stream: Arc<Stream>,
    to: Arc<Array>,
    offset: usize,
    from: CUdeviceptr,
    size: usize,
) -> Result {
    on_device(
        &stream,
        part(&to, offset, size)?,
        Region::device(from),
        size,
    )
}

pub fn cuMemcpyAtoD_v2(
    stream: Arc<Stream>,
    to: CUdeviceptr,
    from: Arc<Array>,
    offset: usize,
    size: usize,
) -> Result {
    on_device(
        &stream,
        Region::device(to),
        part(&from, offset, size)?,
        size,
    )
}

pub fn cuMemcpyAtoA_v2(
    stream: Arc<Stream>,
    to: Arc<Array>,
    to_offset: usize,
    from: Arc<Array>,
    from_offset: usize,
    size: usize,
) -> Result {
    require(
        to.texel_bytes() == from.texel_bytes() && size.is_multiple_of(to.texel_bytes()),
        "a copy between arrays takes whole texels of one size",
    )?;
    on_device(
        &stream,
        part(&to, to_offset, size)?,
        part(&from, from_offset, size)?,
        size,
    )
}

fn on_device(stream: &Stream, to: Region, from: Region, size: usize) -> Result {
    // SAFETY: Both regions are said to be device memory, so they must be in allocations.
    unsafe { stream.copy(to, from, Extent::linear(size), Mode::Synchronous) }
}
