//! Events.

use hip_sys::{
    hipError_t, hipEvent_t, hipEventBlockingSync, hipEventDisableTiming, hipEventInterprocess,
    hipStream_t,
};

use super::{Out, answer, call, check_flags, find_stream, handle};
use crate::runtime::{Event, SharedEvent};

#[unsafe(no_mangle)]
extern "C" fn hipEventCreateWithFlags(event: Out<hipEvent_t>, flags: u32) -> hipError_t {
    answer(event, |runtime| {
        let (device, timed) = (runtime.current_device(), flags & hipEventDisableTiming == 0);
        let allowed = if timed {
            0
        } else {
            hipEventDisableTiming | hipEventInterprocess
        };
        check_flags(flags, hipEventBlockingSync | allowed)?;
        let event = match flags & hipEventInterprocess {
            0 => Event::new(device, timed),
            _ => Event::interprocess(device, SharedEvent::create()?),
        };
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
    call(|runtime| {
        let event = runtime.events.get(event.addr())?;
        match &event.shared {
            Some(shared) => shared.query(),
            None => runtime.query(event.point()),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipEventSynchronize(event: hipEvent_t) -> hipError_t {
    call(|runtime| {
        let event = runtime.events.get(event.addr())?;
        match &event.shared {
            Some(shared) => shared.synchronize(),
            None => runtime.wait(event.point()),
        }
    })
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
