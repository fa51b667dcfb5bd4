//! Access and copies between devices.

use super::copy::copy_box;
use super::prelude::*;
use crate::objects::transfer::{Extent, Mode, Region};

pub fn cuDeviceCanAccessPeer(
    _: &Driver,
    can: Out<c_int>,
    device: &Device,
    peer: &Device,
) -> Result {
    can.finish(device.can_reach(peer)?.into())
}

pub fn cuDeviceGetP2PAttribute(
    _: &Driver,
    value: Out<c_int>,
    attribute: CUdevice_P2PAttribute,
    from: &Device,
    to: &Device,
) -> Result {
    require_two(from, to)?;
    value.finish(match attribute {
        CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED => from.can_reach(to)?.into(),
        CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK
        | CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED
        | CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED
        | CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED => 0,
        _ => return Err(Error::InvalidValue("unknown attribute")),
    })
}

fn require_two(from: &Device, to: &Device) -> Result {
    (from.index != to.index)
        .then_some(())
        .ok_or(Error::InvalidDevice)
}

pub unsafe fn cuDeviceGetP2PAtomicCapabilities(
    driver: &Driver,
    capabilities: Out<c_uint>,
    operations: *const CUatomicOperation,
    count: c_uint,
    from: &Device,
    to: &Device,
) -> Result {
    require_two(from, to)?;
    // SAFETY: The two functions have the same contract.
    unsafe { cuDeviceGetHostAtomicCapabilities(driver, capabilities, operations, count, from) }
}

/// We promise no atomic across a link, since that depends on the machine's PCIe bridges.
pub unsafe fn cuDeviceGetHostAtomicCapabilities(
    _: &Driver,
    capabilities: Out<c_uint>,
    operations: *const CUatomicOperation,
    count: c_uint,
    _: &Device,
) -> Result {
    // SAFETY: There are `count` operations.
    let operations = unsafe { ffi::slice(operations, count) }?;
    let known = |operation: &CUatomicOperation| operation.0 < CU_ATOMIC_OPERATION_MAX.0;
    require(
        count != 0 && operations.iter().all(known),
        "no operation, or an unknown one",
    )?;
    // SAFETY: There is room for as many capabilities.
    unsafe { capabilities.set_all(operations.iter().map(|_| 0)) };
    Ok(())
}

pub fn cuCtxEnablePeerAccess(context: Arc<Context>, peer: Arc<Context>, flags: c_uint) -> Result {
    require_flags(flags, 0)?;
    context.enable_peer(&peer)
}

pub fn cuCtxDisablePeerAccess(context: Arc<Context>, peer: Arc<Context>) -> Result {
    context.disable_peer(&peer)
}

pub fn cuMemcpyPeer(
    stream: Arc<Stream>,
    to: CUdeviceptr,
    to_context: OrCurrent,
    from: CUdeviceptr,
    from_context: OrCurrent,
    size: usize,
) -> Result {
    between([to_context, from_context], &stream, || {
        copy(&stream, to, from, size)
    })
}

pub fn cuMemcpyPeerAsync(
    _: &Driver,
    to: CUdeviceptr,
    _: OrCurrent,
    from: CUdeviceptr,
    _: OrCurrent,
    size: usize,
    stream: Arc<Stream>,
) -> Result {
    copy(&stream, to, from, size)
}

fn copy(stream: &Stream, to: CUdeviceptr, from: CUdeviceptr, size: usize) -> Result {
    let (to, from) = (Region::device(to), Region::device(from));
    // SAFETY: Neither region can be pageable.
    unsafe { stream.copy(to, from, Extent::linear(size), Mode::Asynchronous) }
}

pub unsafe fn cuMemcpy3DPeer(stream: Arc<Stream>, copy: &CUDA_MEMCPY3D_PEER) -> Result {
    let (plain, contexts) = split(copy)?;
    // SAFETY: The program vouches for its pageable memory.
    between(contexts, &stream, || unsafe {
        copy_box(&stream, &plain, Mode::Asynchronous)
    })
}

pub unsafe fn cuMemcpy3DPeerAsync(
    _: &Driver,
    copy: &CUDA_MEMCPY3D_PEER,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: The program vouches for its pageable memory.
    unsafe { copy_box(&stream, &split(copy)?.0, Mode::Asynchronous) }
}

/// Orders a synchronous copy with the earlier and the later work of both its contexts.
fn between(contexts: [OrCurrent; 2], stream: &Stream, copy: impl FnOnce() -> Result) -> Result {
    stream.forbid_capture()?;
    for OrCurrent(context) in contexts {
        if context.handle != stream.context {
            context.legacy_stream.synchronize()?;
        }
    }
    copy()?;
    stream.synchronize()
}

fn split(copy: &CUDA_MEMCPY3D_PEER) -> Result<(CUDA_MEMCPY3D, [OrCurrent; 2])> {
    // SAFETY: The structures differ only in that one has contexts where the other has padding.
    let plain = unsafe { std::mem::transmute::<CUDA_MEMCPY3D_PEER, CUDA_MEMCPY3D>(*copy) };
    Ok((
        plain,
        [
            OrCurrent::new(copy.dstContext)?,
            OrCurrent::new(copy.srcContext)?,
        ],
    ))
}
