//! Streams, and host functions in them.

use super::prelude::*;
use crate::ffi::AsGiven;
use crate::objects::event::Event;
use crate::objects::graph::{Action, Task};
use crate::objects::memory::pool::release_surplus;

pub fn cuStreamCreate(context: Arc<Context>, stream: Out<CUstream>, flags: c_uint) -> Result {
    cuStreamCreateWithPriority(context, stream, flags, 0)
}

pub fn cuStreamCreateWithPriority(
    context: Arc<Context>,
    stream: Out<CUstream>,
    flags: c_uint,
    priority: c_int,
) -> Result {
    stream.finish(Stream::create(&context, flags, priority)?.handle.raw())
}

pub fn cuStreamDestroy_v2(_: &Driver, stream: Handle<Stream>) -> Result {
    Stream::destroy(stream)
}

pub use cuStreamDestroy_v2 as cuStreamDestroy;

pub fn cuStreamQuery(_: &Driver, stream: Arc<Stream>) -> Result {
    stream.forbid_capture()?;
    stream.query()
}

pub fn cuStreamSynchronize(_: &Driver, stream: Arc<Stream>) -> Result {
    stream.forbid_capture()?;
    stream.synchronize().map(|()| release_surplus())
}

pub fn cuStreamWaitEvent(
    _: &Driver,
    stream: Arc<Stream>,
    event: Arc<Event>,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_EVENT_WAIT_EXTERNAL.0)?;
    if flags != 0 {
        return stream.capture_only(Task::anywhere(Action::WaitEvent(event.handle)));
    }
    stream.submit(&Operation::WaitEvent(event))
}

pub fn cuStreamGetFlags(_: &Driver, stream: Arc<Stream>, flags: Out<c_uint>) -> Result {
    flags.finish(stream.flags)
}

pub fn cuStreamGetPriority(_: &Driver, stream: Arc<Stream>, priority: Out<c_int>) -> Result {
    priority.finish(stream.priority())
}

pub fn cuStreamGetAttribute(
    _: &Driver,
    stream: Arc<Stream>,
    attribute: CUstreamAttrID,
    value: Out<CUstreamAttrValue>,
) -> Result {
    value.finish(stream.attribute(attribute)?)
}

pub unsafe fn cuStreamSetAttribute(
    _: &Driver,
    stream: Arc<Stream>,
    attribute: CUstreamAttrID,
    value: &CUstreamAttrValue,
) -> Result {
    // SAFETY: The program has set the attribute's member.
    unsafe { stream.set_attribute(attribute, value) }
}

pub fn cuStreamCopyAttributes(_: &Driver, to: Arc<Stream>, from: Arc<Stream>) -> Result {
    to.copy_attributes(&from)
}

pub fn cuStreamGetId(_: &Driver, stream: Arc<Stream>, id: Out<u64>) -> Result {
    id.finish(stream.id)
}

pub fn cuStreamGetDevice(_: &Driver, stream: Arc<Stream>, device: Out<CUdevice>) -> Result {
    device.finish(stream.device.ordinal())
}

pub fn cuStreamGetCtx(_: &Driver, stream: Arc<Stream>, context: Out<CUcontext>) -> Result {
    context.finish(stream.context.raw())
}

pub fn cuStreamGetCtx_v2(
    _: &Driver,
    stream: Arc<Stream>,
    context: Option<Out<CUcontext>>,
    green_context: Option<Out<CUgreenCtx>>,
) -> Result {
    context.inspect(|out| out.set(stream.context.raw()));
    green_context.inspect(|out| out.set(std::ptr::null_mut()));
    Ok(())
}

/// No stream has one, because none can be made.
pub fn cuStreamGetGreenCtx(_: &Driver, _: Arc<Stream>, green_context: Out<CUgreenCtx>) -> Result {
    green_context.finish(std::ptr::null_mut())
}

pub unsafe fn cuLaunchHostFunc(
    driver: &Driver,
    stream: Arc<Stream>,
    function: CUhostFn,
    data: *mut c_void,
) -> Result {
    // SAFETY: The two revisions have the same contract.
    unsafe { cuLaunchHostFunc_v2(driver, stream, function, data, 0) }
}

/// The mode only says how the thread that runs the function should wait.
pub unsafe fn cuLaunchHostFunc_v2(
    _: &Driver,
    stream: Arc<Stream>,
    function: CUhostFn,
    data: *mut c_void,
    mode: c_uint,
) -> Result {
    // SAFETY: The program asked for this call, on any thread.
    unsafe { Task::host(function, data, mode) }?.submit(&stream)
}

pub unsafe fn cuStreamAddCallback(
    _: &Driver,
    AsGiven(raw, stream): AsGiven<CUstream, Arc<Stream>>,
    callback: CUstreamCallback,
    data: *mut c_void,
    flags: c_uint,
) -> Result {
    require_flags(flags, 0)?;
    let callback = callback.ok_or(Error::InvalidValue("the callback is null"))?;
    let (raw, data) = (raw as usize, data as usize);
    // SAFETY: The program asked for this call, on any thread.
    let call = move |status| unsafe { callback(raw as CUstream, status, data as *mut _) };
    stream.submit(&Operation::HostFunction(Arc::new(call)))
}
