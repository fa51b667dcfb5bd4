//! Pinned and registered host memory. All of it is portable and mapped, whatever its flags.

use super::prelude::*;
use crate::objects::graph::capture::forbid_unsafe_call;
use crate::objects::memory::{Allocation, MemoryKind, Owner, Pointer};

pub fn cuMemHostAlloc(
    context: Arc<Context>,
    address: Out<*mut c_void>,
    size: usize,
    flags: c_uint,
) -> Result {
    let known =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    require_flags(flags, known)?;
    if size == 0 {
        return address.finish(std::ptr::null_mut());
    }
    forbid_unsafe_call()?;
    let allocation = Allocation::pinned(Owner::from(&*context), size, flags)?;
    address.finish(allocation.address() as *mut c_void)
}

pub fn cuMemAllocHost_v2(context: Arc<Context>, address: Out<*mut c_void>, size: usize) -> Result {
    cuMemHostAlloc(context, address, size, 0)
}

pub fn cuMemAllocHost(context: Arc<Context>, address: Out<*mut c_void>, size: c_uint) -> Result {
    cuMemHostAlloc(context, address, size as usize, 0)
}

pub fn cuMemFreeHost(_: &Driver, address: *mut c_void) -> Result {
    if address.is_null() {
        return Ok(());
    }
    forbid_unsafe_call()?;
    Allocation::starting_at(address as u64)
        .filter(|allocation| matches!(allocation.kind, MemoryKind::Pinned(_)))
        .ok_or(Error::InvalidValue("no pinned allocation starts there"))?
        .free()
}

pub unsafe fn cuMemHostRegister_v2(
    context: Arc<Context>,
    start: *mut c_void,
    size: usize,
    flags: c_uint,
) -> Result {
    let supported = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    let unsupported = CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY;
    require_flags(flags, supported | unsupported)?;
    require(!start.is_null(), "the address is null")?;
    if flags & unsupported != 0 {
        return Err(Error::unsupported("registering I/O or read-only memory"));
    }
    // SAFETY: The range stays valid until the program unregisters it.
    unsafe { Allocation::register(Owner::from(&*context), start as u64, size, flags) }.map(drop)
}

pub use cuMemHostRegister_v2 as cuMemHostRegister;

pub fn cuMemHostUnregister(_: &Driver, start: *mut c_void) -> Result {
    require(!start.is_null(), "the address is null")?;
    Allocation::starting_at(start as u64)
        .filter(|allocation| matches!(allocation.kind, MemoryKind::Registered(_)))
        .ok_or(Error::NotRegistered)?
        .free()
}

pub fn cuMemHostGetDevicePointer_v2(
    _: Arc<Context>,
    device_address: Out<CUdeviceptr>,
    address: *mut c_void,
    flags: c_uint,
) -> Result {
    require_flags(flags, 0)?;
    let pointer = Pointer::get(address as u64)?;
    require(pointer.allocation.kind.is_host(), "not host memory")?;
    device_address.finish(pointer.device_address())
}

pub fn cuMemHostGetFlags(_: Arc<Context>, out: Out<c_uint>, address: *mut c_void) -> Result {
    match Pointer::get(address as u64)?.allocation.kind {
        MemoryKind::Pinned(flags) | MemoryKind::Registered(flags) => {
            out.finish(flags | CU_MEMHOSTALLOC_DEVICEMAP)
        }
        _ => Err(Error::InvalidValue("not host memory")),
    }
}
