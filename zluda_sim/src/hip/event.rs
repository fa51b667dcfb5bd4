//! Events.

use hip_sys::{hipError_t, hipEvent_t, hipEventBlockingSync, hipEventDisableTiming, hipStream_t};

use super::{Out, answer, call, check_flags, find_stream, handle};
use crate::runtime::Event;

#[unsafe(no_mangle)]
extern "C" fn hipEventCreateWithFlags(event: Out<hipEvent_t>, flags: u32) -> hipError_t {
    answer(event, |runtime| {
        check_flags(flags, hipEventBlockingSync | hipEventDisableTiming)?;
        let event = Event::new(runtime.current_device(), flags & hipEventDisableTiming == 0);
        Ok(handle(runtime.events.insert(event.into())))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventDestroy(event: hipEvent_t) -> hipError_t {
    call(|runtime| runtime.events.remove(event.addr()).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn hipEventRecord(event: hipEvent_t, stream: hipStream_t) -> hipError_t {
    call(|runtime| {
        runtime
            .events
            .get(event.addr())?
            .record(&*find_stream(runtime, stream)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventQuery(event: hipEvent_t) -> hipError_t {
    call(|runtime| runtime.query(runtime.events.get(event.addr())?.point()))
}

#[unsafe(no_mangle)]
extern "C" fn hipEventSynchronize(event: hipEvent_t) -> hipError_t {
    call(|runtime| runtime.wait(runtime.events.get(event.addr())?.point()))
}

#[unsafe(no_mangle)]
extern "C" fn hipEventElapsedTime(
    milliseconds: Out<f32>,
    start: hipEvent_t,
    end: hipEvent_t,
) -> hipError_t {
    answer(milliseconds, |runtime| {
        runtime
            .events
            .get(start.addr())?
            .milliseconds_until(&*runtime.events.get(end.addr())?)
    })
}
