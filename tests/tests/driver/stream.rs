//! Streams: which wait for which, and host functions.

use std::sync::mpsc;

use crate::support::*;

/// Asserts that work in `second` sees what earlier, slow work in `first` wrote.
fn assert_ordered(context: &Context, first: CUstream, second: CUstream, link: impl Fn()) -> Result {
    let buffer = context.upload(&[0_u32; 2])?;
    delay(first);
    ok!(cuMemsetD32Async(buffer.address, 1, 1, first));
    link();
    ok!(cuMemcpyDtoDAsync_v2(
        buffer.address + 4,
        buffer.address,
        4,
        second
    ));
    context.synchronize()?;
    assert_eq!(buffer.download::<u32>()?, [1, 1]);
    Ok(())
}

#[test]
fn the_legacy_stream_and_blocking_streams_wait_for_each_other() -> Result {
    let context = Context::new()?;
    for blocking in [stream(CU_STREAM_DEFAULT), CU_STREAM_PER_THREAD] {
        assert_ordered(&context, blocking, null_mut(), || {})?;
        assert_ordered(&context, CU_STREAM_LEGACY, blocking, || {})?;
    }
    Ok(())
}

#[test]
fn an_event_orders_two_non_blocking_streams() -> Result {
    let context = Context::new()?;
    let [first, second] = [CU_STREAM_NON_BLOCKING; 2].map(stream);
    let event = get!(|event| cuEventCreate(event, CU_EVENT_DISABLE_TIMING.0));
    assert_ordered(&context, first, second, || {
        ok!(cuEventRecord(event, first));
        ok!(cuStreamWaitEvent(second, event, 0));
    })
}

#[test]
fn a_non_blocking_stream_passes_the_legacy_stream() {
    isolated(&[], || {
        let context = Context::new()?;
        let address = context.upload(&[0_u32])?.address;
        let stream = stream(CU_STREAM_NON_BLOCKING);
        let gate = gate(CU_STREAM_LEGACY);
        ok!(cuMemsetD32Async(address, 1, 1, stream));
        ok!(cuStreamSynchronize(stream));
        gives!(cuStreamQuery(null_mut()), CUDA_ERROR_NOT_READY);
        drop(gate);
        ok!(cuStreamSynchronize(null_mut()));
        ok!(cuStreamQuery(null_mut()));
        Ok(())
    });
}

#[test]
fn the_per_thread_forms_pass_a_blocking_stream() {
    isolated(&[], || {
        let context = Context::new()?;
        let address = context.upload(&[0_u32])?.address;
        let _gate = gate(stream(CU_STREAM_DEFAULT));
        let mut value = 0_u32;
        ok!(cuMemsetD32Async_ptsz(address, 4, 1, null_mut()));
        ok!(cuMemcpyDtoH_v2_ptds((&raw mut value).cast(), address, 4));
        assert_eq!(value, 4);
        Ok(())
    });
}

#[test]
fn each_thread_has_a_default_stream_of_its_own() -> Result {
    let context = Context::new()?;
    let id = |stream| get!(|id| cuStreamGetId(stream, id));
    let (legacy, own) = (id(CU_STREAM_LEGACY), id(CU_STREAM_PER_THREAD));
    assert_ne!(legacy, own);
    assert_eq!(id(null_mut()), legacy);
    assert_eq!(get!(|id| cuStreamGetId_ptsz(null_mut(), id)), own);
    assert_eq!(get!(|id| cuStreamGetId_ptsz(CU_STREAM_LEGACY, id)), legacy);

    let handle = context.0 as usize;
    let other = std::thread::spawn(move || {
        ok!(cuCtxSetCurrent(handle as CUcontext));
        (id(CU_STREAM_LEGACY), id(CU_STREAM_PER_THREAD))
    });
    let (other_legacy, other_own) = other.join().unwrap();
    assert!(other_legacy == legacy && other_own != own);
    Ok(())
}

#[test]
fn a_stream_knows_its_context_flags_and_clamped_priority() -> Result {
    let context = Context::new()?;
    let greatest = get!(|greatest| cuCtxGetStreamPriorityRange(null_mut(), greatest));
    let flags = CU_STREAM_NON_BLOCKING.0;
    let stream = get!(|stream| cuStreamCreateWithPriority(stream, flags, -1000));
    assert_eq!(
        get!(|priority| cuStreamGetPriority(stream, priority)),
        greatest
    );
    assert_eq!(get!(|flags| cuStreamGetFlags(stream, flags)), flags);
    assert_eq!(get!(|owner| cuStreamGetCtx(stream, owner)), context.0);
    let mut green = std::ptr::dangling_mut();
    gives!(cuStreamGetGreenCtx(stream, &mut green), CUDA_SUCCESS);
    assert!(green.is_null());
    assert_eq!(get!(|device| cuStreamGetDevice(stream, device)), 0);
    let capture = get!(|status| cuStreamIsCapturing(stream, status));
    assert_eq!(capture, CU_STREAM_CAPTURE_STATUS_NONE);
    gives!(cuStreamCreate(&mut null_mut(), 2), CUDA_ERROR_INVALID_VALUE);
    Ok(())
}

#[test]
fn attributes_are_read_back_and_copied_within_a_context() -> Result {
    let (_other, foreign) = (Context::new()?, stream(CU_STREAM_DEFAULT));
    let _context = Context::new()?;
    let [first, second] = [CU_STREAM_DEFAULT; 2].map(stream);
    let policy = |stream| {
        let value: CUstreamAttrValue = get!(|value| cuStreamGetAttribute(
            stream,
            CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY,
            value
        ));
        code!(value.syncPolicy)
    };
    assert_eq!(policy(first), CU_SYNC_POLICY_AUTO);
    ok!(cuStreamSetAttribute(
        first,
        CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY,
        &CUstreamAttrValue {
            syncPolicy: CU_SYNC_POLICY_YIELD
        }
    ));
    ok!(cuStreamCopyAttributes(second, first));
    assert_eq!([first, second].map(policy), [CU_SYNC_POLICY_YIELD; 2]);
    gives!(
        cuStreamCopyAttributes(foreign, first),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuStreamSetAttribute(first, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &Default::default()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn a_destroyed_stream_finishes_its_work() -> Result {
    let context = Context::new()?;
    let buffer = context.upload(&[0_u32])?;
    let stream = stream(CU_STREAM_NON_BLOCKING);
    delay(stream);
    ok!(cuMemsetD32Async(buffer.address, 8, 1, stream));
    ok!(cuStreamDestroy_v2(stream));
    context.synchronize()?;
    assert_eq!(buffer.download::<u32>()?, [8]);
    Ok(())
}

#[test]
fn a_callback_is_given_its_stream_and_status() -> Result {
    extern "C" fn record(stream: CUstream, status: CUresult, seen: *mut c_void) {
        code!(seen.cast::<(CUstream, CUresult)>().write((stream, status)));
    }
    let _context = Context::new()?;
    let stream = stream(CU_STREAM_DEFAULT);
    let mut seen = (null_mut(), CUDA_ERROR_UNKNOWN);
    ok!(cuStreamAddCallback(
        stream,
        Some(record),
        (&raw mut seen).cast(),
        0
    ));
    ok!(cuStreamSynchronize(stream));
    assert_eq!(seen, (stream, CUDA_SUCCESS));
    gives!(
        cuLaunchHostFunc(stream, None, null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn a_destroyed_or_built_in_stream_cannot_be_destroyed() -> Result {
        let _context = Context::new()?;
        let stale = stream(CU_STREAM_DEFAULT);
        ok!(cuStreamDestroy_v2(stale));
        let _successor = stream(CU_STREAM_DEFAULT);
        for stream in [stale, null_mut(), CU_STREAM_LEGACY, CU_STREAM_PER_THREAD] {
            gives!(cuStreamDestroy_v2(stream), CUDA_ERROR_INVALID_HANDLE);
        }
        Ok(())
    }

    #[test]
    fn a_host_function_that_frees_memory_is_refused_and_does_not_deadlock() -> Result {
        let context = Context::new()?;
        let address = context.upload(&[0_u8])?.address;
        let (sender, receiver) = mpsc::channel();
        on_host(null_mut(), move || {
            sender.send(code!(cuMemFree_v2(address))).unwrap()
        });
        assert_eq!(receiver.recv(), Ok(CUDA_ERROR_NOT_PERMITTED));
        Ok(())
    }
}
