//! Streams and host callbacks.

use std::{ffi::c_void, ptr};

use hip_sys::{hipError_t, hipEvent_t, hipHostFn_t, hipStream_t, hipStreamNonBlocking};

use super::{Out, answer, call, check_flags, find_stream, handle};
use crate::runtime::{Error, PRIORITIES, Stream, run_callback};

#[unsafe(no_mangle)]
extern "C" fn hipStreamCreateWithFlags(stream: Out<hipStream_t>, flags: u32) -> hipError_t {
    create(stream, flags, 0)
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamCreateWithPriority(
    stream: Out<hipStream_t>,
    flags: u32,
    priority: i32,
) -> hipError_t {
    create(stream, flags, priority)
}

fn create(stream: Out<hipStream_t>, flags: u32, priority: i32) -> hipError_t {
    answer(stream, |runtime| {
        check_flags(flags, hipStreamNonBlocking)?;
        let stream = Stream::new(
            runtime.current_device(),
            flags != hipStreamNonBlocking,
            priority,
        );
        Ok(handle(runtime.streams.insert(stream.into())))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> hipError_t {
    call(|_| {
        for (out, priority) in [(least, PRIORITIES.end()), (greatest, PRIORITIES.start())] {
            if let Some(out) = out {
                out.write(*priority);
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamDestroy(stream: hipStream_t) -> hipError_t {
    call(|runtime| runtime.streams.remove(stream.addr()).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamQuery(stream: hipStream_t) -> hipError_t {
    call(|runtime| runtime.query(find_stream(runtime, stream)?.end()))
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamSynchronize(stream: hipStream_t) -> hipError_t {
    call(|runtime| runtime.wait(find_stream(runtime, stream)?.end()))
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamWaitEvent(stream: hipStream_t, event: hipEvent_t, flags: u32) -> hipError_t {
    call(|runtime| {
        check_flags(flags, 0)?;
        runtime
            .events
            .get(event.addr())?
            .hold_up(&*find_stream(runtime, stream)?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipLaunchHostFunc(
    stream: hipStream_t,
    function: hipHostFn_t,
    data: *mut c_void,
) -> hipError_t {
    call(|runtime| {
        let (function, data) = (
            function.ok_or(Error::INVALID_VALUE)?,
            data.expose_provenance(),
        );
        let work = move || {
            // SAFETY: the caller asked for this call, on any thread.
            run_callback(|| unsafe { function(ptr::with_exposed_provenance_mut(data)) });
            Ok(())
        };
        find_stream(runtime, stream)?.submit(work).map(drop)
    })
}
