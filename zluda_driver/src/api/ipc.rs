//! Handles that carry memory, pools and events to other processes.

use super::prelude::*;
use crate::objects::event::Event;
use crate::objects::memory::physical::Physical;
use crate::objects::memory::{Pool, ipc};

pub fn cuIpcGetMemHandle(
    _: Arc<Context>,
    handle: Out<CUipcMemHandle>,
    address: CUdeviceptr,
) -> Result {
    handle.finish(CUipcMemHandle {
        reserved: ipc::export(address)?,
    })
}

/// HIP enables peer access whether or not the flag asks for it.
pub fn cuIpcOpenMemHandle_v2(
    context: Arc<Context>,
    address: Out<CUdeviceptr>,
    handle: CUipcMemHandle,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS.0)?;
    address.finish(ipc::open(&context, handle.reserved)?)
}

pub use cuIpcOpenMemHandle_v2 as cuIpcOpenMemHandle;

pub fn cuIpcCloseMemHandle(_: Arc<Context>, address: CUdeviceptr) -> Result {
    ipc::close(address)
}

pub unsafe fn cuMemPoolExportToShareableHandle(
    _: &Driver,
    out: *mut c_void,
    pool: Arc<Pool>,
    kind: CUmemAllocationHandleType,
    flags: u64,
) -> Result {
    require_descriptor(kind, flags)?;
    // SAFETY: For this type of handle, `out` points to an `int`.
    unsafe { Out::<c_int>::new(out.cast()) }?.finish(pool.export()?)
}

/// The descriptor is the pointer's value.
pub fn cuMemPoolImportFromShareableHandle(
    _: &Driver,
    pool: Out<CUmemoryPool>,
    descriptor: *mut c_void,
    kind: CUmemAllocationHandleType,
    flags: u64,
) -> Result {
    require_descriptor(kind, flags)?;
    let descriptor = c_int::try_from(descriptor.addr()).unwrap_or(-1);
    pool.finish(Pool::import(descriptor)?.handle.raw())
}

pub unsafe fn cuMemExportToShareableHandle(
    _: &Driver,
    out: *mut c_void,
    physical: Arc<Physical>,
    kind: CUmemAllocationHandleType,
    flags: u64,
) -> Result {
    require_descriptor(kind, flags)?;
    // SAFETY: For this type of handle, `out` points to an `int`.
    unsafe { Out::<c_int>::new(out.cast()) }?.finish(physical.export()?)
}

pub fn cuMemImportFromShareableHandle(
    _: &Driver,
    handle: Out<CUmemGenericAllocationHandle>,
    descriptor: *mut c_void,
    kind: CUmemAllocationHandleType,
) -> Result {
    require_descriptor(kind, 0)?;
    let descriptor = c_int::try_from(descriptor.addr()).unwrap_or(-1);
    let device = match Context::current() {
        Ok(context) => context.device,
        Err(_) => Driver::get()?.device(0)?,
    };
    handle.finish(Physical::import(device, descriptor)?.handle.raw() as u64)
}

fn require_descriptor(kind: CUmemAllocationHandleType, flags: u64) -> Result {
    require(flags == 0, "unknown flags")?;
    require(
        kind == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
        "memory is shared only through file descriptors",
    )
}

pub fn cuMemPoolExportPointer(
    _: &Driver,
    data: Out<CUmemPoolPtrExportData>,
    address: CUdeviceptr,
) -> Result {
    let reserved = Pool::export_allocation(address)?.map(|byte| byte as u8);
    data.finish(CUmemPoolPtrExportData { reserved })
}

pub fn cuMemPoolImportPointer(
    _: &Driver,
    address: Out<CUdeviceptr>,
    pool: Arc<Pool>,
    data: &CUmemPoolPtrExportData,
) -> Result {
    address.finish(pool.import_allocation(data.reserved.map(|byte| byte as c_char))?)
}

pub fn cuIpcGetEventHandle(_: &Driver, handle: Out<CUipcEventHandle>, event: Arc<Event>) -> Result {
    handle.finish(CUipcEventHandle {
        reserved: event.export()?,
    })
}

pub fn cuIpcOpenEventHandle(
    context: Arc<Context>,
    event: Out<CUevent>,
    handle: CUipcEventHandle,
) -> Result {
    event.finish(Event::import(&context, handle.reserved)?.handle.raw())
}
