//! Events.

use super::prelude::*;
use crate::objects::event::Event;
use crate::objects::graph::Task;
use crate::objects::memory::pool::release_surplus;

pub fn cuEventCreate(context: Arc<Context>, event: Out<CUevent>, flags: c_uint) -> Result {
    event.finish(Event::create(&context, flags)?.handle.raw())
}

pub fn cuEventDestroy_v2(_: &Driver, event: Handle<Event>) -> Result {
    event.remove().map(drop)
}

pub fn cuEventRecord(_: &Driver, event: Arc<Event>, stream: Arc<Stream>) -> Result {
    stream.submit(&Operation::RecordEvent(event))
}

pub fn cuEventRecordWithFlags(
    _: &Driver,
    event: Arc<Event>,
    stream: Arc<Stream>,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_EVENT_RECORD_EXTERNAL.0)?;
    if flags != 0 {
        return stream.capture_only(Task::record(&event));
    }
    stream.submit(&Operation::RecordEvent(event))
}

pub fn cuEventQuery(_: &Driver, event: Arc<Event>) -> Result {
    event.query()
}

pub fn cuEventSynchronize(_: &Driver, event: Arc<Event>) -> Result {
    event.synchronize().map(|()| release_surplus())
}

pub fn cuEventElapsedTime_v2(
    _: &Driver,
    milliseconds: Out<f32>,
    start: Arc<Event>,
    end: Arc<Event>,
) -> Result {
    milliseconds.finish(end.milliseconds_since(&start)?)
}

pub use cuEventDestroy_v2 as cuEventDestroy;
pub use cuEventElapsedTime_v2 as cuEventElapsedTime;
