//! Calls that a capture forbids.

use super::*;

const UNSUPPORTED: CUresult = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
const INVALIDATED: CUresult = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;

fn end_with(stream: CUstream, expected: CUresult) {
    let mut graph = std::ptr::dangling_mut();
    gives!(cuStreamEndCapture(stream, &mut graph), expected);
    assert!(graph.is_null());
}

#[test]
fn an_illegal_call_invalidates_the_capture_and_no_more() {
    extern "C" fn callback(_: CUstream, _: CUresult, _: *mut c_void) {}
    let bench = Bench::new();
    let (stream, context) = (bench.stream, bench.context.0);
    let (inside, outside, executable) = (event(), event(), instantiate(graph()));
    ok!(cuEventRecord(outside, stream));
    let implicit = CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    let calls: [(&dyn Fn() -> CUresult, _); 15] = [
        (&|| code!(cuStreamSynchronize(stream)), UNSUPPORTED),
        (&|| code!(cuStreamQuery(stream)), UNSUPPORTED),
        (&|| code!(cuCtxSynchronize()), UNSUPPORTED),
        (&|| code!(cuCtxRecordEvent(context, outside)), UNSUPPORTED),
        (&|| code!(cuCtxWaitEvent(context, outside)), UNSUPPORTED),
        (&|| code!(cuMemAlloc_v2(&mut 0, 4)), UNSUPPORTED),
        (&|| code!(cuMemFree_v2(bench.number)), UNSUPPORTED),
        (
            &|| code!(cuStreamAddCallback(stream, Some(callback), null_mut(), 0)),
            UNSUPPORTED,
        ),
        (&|| code!(cuGraphLaunch(executable, stream)), UNSUPPORTED),
        (&|| bench.launch(null_mut(), 1), implicit),
        (&|| code!(cuMemsetD32_v2(bench.number, 1, 1)), implicit),
        (
            &|| code!(cuStreamWaitEvent(CU_STREAM_LEGACY, inside, 0)),
            implicit,
        ),
        (&|| code!(cuEventQuery(inside)), CUDA_ERROR_CAPTURED_EVENT),
        (
            &|| code!(cuEventSynchronize(inside)),
            CUDA_ERROR_CAPTURED_EVENT,
        ),
        (
            &|| code!(cuStreamWaitEvent(stream, outside, 0)),
            CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
        ),
    ];
    for (index, (call, expected)) in calls.into_iter().enumerate() {
        begin(stream);
        ok!(bench.launch(stream, 1));
        ok!(cuEventRecord(inside, stream));
        assert_eq!(call(), expected, "call {index}");
        assert_eq!(status(stream), CU_STREAM_CAPTURE_STATUS_INVALIDATED);
        gives!(bench.launch(stream, 1), INVALIDATED);
        end_with(stream, INVALIDATED);
        ok!(bench.launch(stream, 2));
        assert_eq!(bench.take(), 2);
    }
    ok!(cuEventRecord(inside, stream));
    ok!(cuEventSynchronize(inside));
}

#[test]
fn only_a_blocking_capture_stops_the_legacy_stream() {
    let bench = Bench::new();
    begin(bench.stream);
    let implicit = CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    gives!(
        cuStreamIsCapturing(null_mut(), &mut CUstreamCaptureStatus(0)),
        implicit
    );
    end(bench.stream);

    let independent = stream(CU_STREAM_NON_BLOCKING);
    begin(independent);
    ok!(bench.launch(null_mut(), 1));
    assert!(nodes_of(end(independent)).is_empty());
    assert_eq!(bench.take(), 1);
}

#[test]
fn a_capture_begins_once_and_ends_where_it_began() {
    let bench = Bench::new();
    let (main, side) = (bench.stream, stream(CU_STREAM_DEFAULT));
    let relaxed = CU_STREAM_CAPTURE_MODE_RELAXED;
    gives!(
        cuStreamBeginCapture_v2(CU_STREAM_LEGACY, relaxed),
        UNSUPPORTED
    );
    gives!(
        cuStreamBeginCapture_v2(main, CUstreamCaptureMode(3)),
        INVALID
    );
    end_with(main, CUDA_ERROR_ILLEGAL_STATE);

    begin(main);
    gives!(
        cuStreamBeginCapture_v2(main, relaxed),
        CUDA_ERROR_ILLEGAL_STATE
    );
    follow(side, main);
    end_with(side, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    end_with(main, INVALIDATED);

    begin(main);
    follow(side, main);
    ok!(bench.launch(side, 1));
    end_with(main, CUDA_ERROR_STREAM_CAPTURE_UNJOINED);

    let event = event();
    begin(main);
    begin(side);
    ok!(cuEventRecord(event, side));
    gives!(
        cuStreamWaitEvent(main, event, 0),
        CUDA_ERROR_STREAM_CAPTURE_MERGE
    );
    end_with(main, INVALIDATED);

    // Destroying a stream ends its capture.
    ok!(cuStreamDestroy_v2(side));
    assert_eq!(bench.take(), 0);
}

fn on_another_thread(bench: &Bench, call: impl FnOnce(CUstream) -> CUresult + Send) -> CUresult {
    let (context, stream) = (bench.context.0 as usize, bench.stream as usize);
    let work = move || within(context as CUcontext, || call(stream as CUstream));
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
fn only_a_relaxed_capture_ends_on_another_thread() {
    let bench = Bench::new();
    let finish = |stream| code!(cuStreamEndCapture(stream, &mut null_mut()));
    ok!(cuStreamBeginCapture_v2(
        bench.stream,
        CU_STREAM_CAPTURE_MODE_RELAXED
    ));
    ok!(on_another_thread(&bench, finish));
    begin(bench.stream);
    gives!(
        on_another_thread(&bench, finish),
        CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD
    );
}

#[test]
fn the_modes_say_who_may_allocate() {
    isolated(&[], || {
        let bench = Bench::new();
        let [global, local, relaxed] = [0, 1, 2].map(CUstreamCaptureMode);
        let allocate_as = |thread_mode| {
            let mut mode = thread_mode;
            ok!(cuThreadExchangeStreamCaptureMode(&mut mode));
            assert_eq!(mode, global);
            let code = code!(cuMemAlloc_v2(&mut 0, 4));
            ok!(cuThreadExchangeStreamCaptureMode(&mut mode));
            assert_eq!(mode, thread_mode);
            code
        };
        // The capture's mode, the thread's, and whether its own and another thread may allocate.
        for (capture, thread, allowed) in [
            (global, global, [false, false]),
            (global, local, [false, true]),
            (global, relaxed, [true, true]),
            (local, global, [false, true]),
            (local, local, [false, true]),
            (relaxed, global, [true, true]),
        ] {
            for (is_other, allowed) in [false, true].into_iter().zip(allowed) {
                match capture == global {
                    true => ok!(cuStreamBeginCapture(bench.stream)),
                    false => ok!(cuStreamBeginCapture_v2(bench.stream, capture)),
                }
                let code = match is_other {
                    true => on_another_thread(&bench, |_| allocate_as(thread)),
                    false => allocate_as(thread),
                };
                let ended = code!(cuStreamEndCapture(bench.stream, &mut null_mut()));
                let expected = if allowed {
                    [CUDA_SUCCESS; 2]
                } else {
                    [UNSUPPORTED, INVALIDATED]
                };
                assert_eq!(
                    [code, ended],
                    expected,
                    "{capture:?}, {thread:?}, {is_other}"
                );
            }
        }
        gives!(
            cuThreadExchangeStreamCaptureMode(&mut CUstreamCaptureMode(3)),
            INVALID
        );

        // A capture ends with its context.
        let doomed = Bench::new();
        ok!(cuStreamBeginCapture(doomed.stream));
        drop(doomed);
        ok!(allocate_as(global));
        Ok(())
    });
}
