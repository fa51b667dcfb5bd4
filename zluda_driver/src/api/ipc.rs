//! Handles that carry memory and events to other processes.

use super::prelude::*;
use crate::objects::event::Event;
use crate::objects::memory::ipc;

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
