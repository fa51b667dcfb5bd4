//! What waits for what. Each test holds up a device, so each has a process of its own.

use std::{
    ffi::c_void,
    ptr::null_mut,
    sync::{LazyLock, OnceLock},
    thread,
    time::Duration,
};

use hip_sys::{hipError_t, hipMemcpyKind, hipStream_t, hipStreamDefault, hipStreamNonBlocking};

use crate::{
    host_memory::Word,
    isolated::isolated,
    support::{Array, Launch, Module},
};

const NOT_READY: hipError_t = hipError_t::hipErrorNotReady;
const ANY: hipMemcpyKind = hipMemcpyKind::hipMemcpyDefault;

static MODULE: LazyLock<Module> = LazyLock::new(|| Module::of("launch"));

fn stream(flags: u32) -> hipStream_t {
    let mut stream = null_mut();
    ok!(hipStreamCreateWithFlags(&mut stream, flags));
    stream
}

fn submit(stream: hipStream_t, kernel: &str, arguments: &[u64]) {
    assert_eq!(
        Launch {
            stream,
            ..MODULE.kernel(kernel)
        }
        .submit(arguments),
        hipError_t::hipSuccess
    );
}

/// Holds `stream` up until the word is set.
fn hold(stream: hipStream_t) -> Word {
    let gate = Word::mapped();
    submit(stream, "wait_for", &[gate.address]);
    gate
}

/// Queues work in `stream` that sets the word to one.
fn mark(stream: hipStream_t) -> Word {
    let word = Word::mapped();
    submit(stream, "store", &[word.address, 1]);
    word
}

/// Gives work that should be held up the chance to run. A slow machine can only hide a failure.
fn pause() {
    thread::sleep(Duration::from_millis(30));
}

/// Checks that `call` returns only once the work in `stream` is done.
fn waits_for(stream: hipStream_t, call: impl FnOnce()) {
    let (gate, done) = (hold(stream), mark(stream));
    thread::spawn(move || {
        pause();
        gate.set(1);
    });
    call();
    assert_eq!(done.get(), 1);
}

/// Checks that new work in `stream` runs only once `gate` is set.
fn is_behind(gate: Word, stream: hipStream_t) {
    let done = mark(stream);
    pause();
    assert_eq!((hip!(hipStreamQuery(stream)), done.get()), (NOT_READY, 0));
    gate.set(1);
    ok!(hipStreamSynchronize(stream));
    assert_eq!(done.get(), 1);
}

fn runs_freely(stream: hipStream_t) {
    let done = mark(stream);
    ok!(hipStreamSynchronize(stream));
    assert_eq!(done.get(), 1);
}

#[test]
fn a_stream_is_in_order_and_others_pass_it() {
    isolated(&[], &[], || {
        let [first, second] = [hipStreamDefault; 2].map(stream);
        let gate = hold(first);
        runs_freely(second);
        is_behind(gate, first);
    });
}

#[test]
fn the_null_stream_and_blocking_streams_wait_for_each_other() {
    isolated(&[], &[], || {
        let [blocking, free] = [hipStreamDefault, hipStreamNonBlocking].map(stream);
        is_behind(hold(blocking), null_mut());
        let gate = hold(null_mut());
        runs_freely(free);
        is_behind(gate, blocking);
    });
}

#[test]
fn streams_of_one_priority_share_four_queues() {
    isolated(&[], &[], || {
        let (streams, mut urgent) = ([hipStreamNonBlocking; 5].map(stream), null_mut());
        ok!(hipStreamCreateWithPriority(
            &mut urgent,
            hipStreamNonBlocking,
            -1
        ));
        let gate = hold(streams[0]);
        streams[1..4]
            .iter()
            .copied()
            .chain([urgent])
            .for_each(runs_freely);
        is_behind(gate, streams[4]);
    });
}

#[test]
fn a_blocked_callback_holds_up_its_queue() {
    extern "C" fn wait(gate: *mut c_void) {
        // SAFETY: the test keeps the word until the stream is done.
        while unsafe { *gate.cast::<Word>() }.get() == 0 {
            pause();
        }
    }
    isolated(&[], &[], || {
        let (streams, mut gate) = ([hipStreamNonBlocking; 5].map(stream), Word::mapped());
        ok!(hipLaunchHostFunc(
            streams[0],
            Some(wait),
            (&raw mut gate).cast()
        ));
        is_behind(gate, streams[4]);
    });
}

#[test]
fn an_event_joins_streams() {
    isolated(&[], &[], || {
        let ([first, second], mut event) = ([hipStreamNonBlocking; 2].map(stream), null_mut());
        ok!(hipEventCreateWithFlags(&mut event, 0));
        let gate = hold(first);
        ok!(hipEventRecord(event, first));
        ok!(hipStreamWaitEvent(second, event, 0));
        assert_eq!(hip!(hipEventQuery(event)), NOT_READY);
        assert_eq!(hip!(hipEventElapsedTime(&mut 0.0, event, event)), NOT_READY);
        is_behind(gate, second);
        ok!(hipEventQuery(event));
    });
}

#[test]
fn freeing_waits_for_every_stream() {
    isolated(&[], &[], || {
        let (stream, array) = (stream(hipStreamNonBlocking), Array::<u32>::zeroed(1));
        let (pinned, registered) = (Word::mapped().pointer(), Word::registered().pointer());
        waits_for(stream, || drop(array));
        waits_for(stream, || ok!(hipHostFree(pinned)));
        waits_for(stream, || ok!(hipHostUnregister(registered)));
    });
}

#[test]
fn a_callback_may_not_free() {
    static CODE: OnceLock<hipError_t> = OnceLock::new();
    extern "C" fn free(pointer: *mut c_void) {
        CODE.get_or_init(|| hip!(hipFree(pointer)));
    }
    isolated(&[], &["can deadlock real HIP"], || {
        let array = Array::<u32>::zeroed(1);
        ok!(hipLaunchHostFunc(null_mut(), Some(free), array.pointer));
        ok!(hipDeviceSynchronize());
        assert_eq!(CODE.get(), Some(&hipError_t::hipErrorNotSupported));
    });
}

#[test]
fn only_some_copies_block() {
    isolated(&[], &[], || {
        let (from, to, pinned) = (Array::new(&[7u32]), Array::<u32>::zeroed(1), Word::mapped());
        let mut pageable = 0u32;
        waits_for(null_mut(), || {
            ok!(hipMemcpyAsync(
                (&raw mut pageable).cast(),
                from.pointer,
                4,
                ANY,
                null_mut()
            ))
        });
        assert_eq!(pageable, 7);

        let gate = hold(null_mut());
        ok!(hipMemcpy(to.pointer, from.pointer, 4, ANY));
        ok!(hipMemcpyAsync(
            pinned.pointer(),
            to.pointer,
            4,
            ANY,
            null_mut()
        ));
        assert_eq!(pinned.get(), 0);
        is_behind(gate, null_mut());
        assert_eq!(pinned.get(), 7);
    });
}

#[test]
fn a_destroyed_stream_finishes_its_work_but_takes_no_more() {
    isolated(&[], &["real HIP may crash on it"], || {
        let stream = stream(hipStreamNonBlocking);
        let (gate, done) = (hold(stream), mark(stream));
        ok!(hipStreamDestroy(stream));
        assert_eq!(
            hip!(hipStreamQuery(stream)),
            hipError_t::hipErrorInvalidHandle
        );
        gate.set(1);
        ok!(hipDeviceSynchronize());
        assert_eq!(done.get(), 1);
    });
}
