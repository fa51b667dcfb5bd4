//! Allocating and freeing device memory.

use super::prelude::*;
use crate::objects::device::ALIGNMENT;
use crate::objects::graph::capture::forbid_unsafe_call;
use crate::objects::memory::{Allocation, GraphBlock, Owner, Pointer};

pub fn cuMemAlloc_v2(context: Arc<Context>, address: Out<CUdeviceptr>, size: usize) -> Result {
    forbid_unsafe_call()?;
    address.finish(Allocation::on_device(Owner::from(&*context), size)?.address())
}

pub fn cuMemAllocPitch_v2(
    context: Arc<Context>,
    address: Out<CUdeviceptr>,
    pitch_out: Out<usize>,
    width: usize,
    height: usize,
    element_size: c_uint,
) -> Result {
    let known = matches!(element_size, 4 | 8 | 16);
    require(known, "the element size is not 4, 8 or 16")?;
    let pitch = width.checked_next_multiple_of(ALIGNMENT);
    let pitch = pitch.ok_or(Error::OutOfMemory)?;
    let size = pitch.checked_mul(height).ok_or(Error::OutOfMemory)?;
    cuMemAlloc_v2(context, address, size)?;
    pitch_out.finish(pitch)
}

pub fn cuMemFree_v2(_: &Driver, address: CUdeviceptr) -> Result {
    if address == 0 {
        return Ok(());
    }
    forbid_unsafe_call()?;
    match GraphBlock::at(address) {
        Some(block) => block.free(None),
        None => Allocation::freeable_at(address)?.free(),
    }
}

pub fn cuMemGetInfo_v2(
    context: Arc<Context>,
    free: Option<Out<usize>>,
    total: Option<Out<usize>>,
) -> Result {
    let info = context.device.hip.memory_info()?;
    free.inspect(|out| out.set(info.0));
    total.inspect(|out| out.set(info.1));
    Ok(())
}

pub fn cuMemGetAddressRange_v2(
    _: Arc<Context>,
    start: Option<Out<CUdeviceptr>>,
    size: Option<Out<usize>>,
    address: CUdeviceptr,
) -> Result {
    let pointer = Pointer::find(address).ok_or(Error::NotFound("allocation"))?;
    start.inspect(|out| out.set(address - pointer.offset));
    size.inspect(|out| out.set(pointer.allocation.size));
    Ok(())
}
