//! Events that stand for, or hold up, all the work of a context.

use crate::support::*;

#[test]
fn an_event_records_every_stream_even_a_destroyed_one() {
    isolated(&[], || {
        let (context, done) = (Context::new()?, event());
        for destroy in [false, true] {
            let busy = stream(CU_STREAM_NON_BLOCKING);
            let gate = gate(busy);
            if destroy {
                ok!(cuStreamDestroy_v2(busy));
            }
            ok!(cuCtxRecordEvent(context.0, done));
            std::thread::sleep(std::time::Duration::from_millis(50));
            gives!(cuEventQuery(done), CUDA_ERROR_NOT_READY);
            drop(gate);
            ok!(cuEventSynchronize(done));
        }
        let other = Context::new()?;
        gives!(cuCtxRecordEvent(other.0, done), CUDA_ERROR_INVALID_HANDLE);
        Ok(())
    });
}

#[test]
fn present_and_future_streams_wait_for_the_event() {
    isolated(&[], || {
        let (_producer, address, done) = (Context::new()?, allocate(4), event());
        let slow = stream(CU_STREAM_NON_BLOCKING);
        let consumer = Context::new()?;
        let (copy, early) = (allocate(4), stream(CU_STREAM_NON_BLOCKING));
        for (value, existing) in [(1, Some(early)), (2, None)] {
            delay(slow);
            ok!(cuMemsetD32Async(address, value, 1, slow));
            ok!(cuEventRecord(done, slow));
            ok!(cuCtxWaitEvent(consumer.0, done));
            // Another priority has other hardware queues.
            let reader = existing.unwrap_or_else(|| {
                get!(|out| cuStreamCreateWithPriority(out, CU_STREAM_NON_BLOCKING.0, -1))
            });
            ok!(cuMemcpyDtoDAsync_v2(copy, address, 4, reader));
            ok!(cuStreamSynchronize(reader));
            assert_eq!(read_u32(copy), value);
        }
        gives!(
            cuCtxWaitEvent(consumer.0, null_mut()),
            CUDA_ERROR_INVALID_HANDLE
        );
        Ok(())
    });
}
