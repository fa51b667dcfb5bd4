//! Waiting for values in a stream, and writing them.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use crate::support::*;

fn pinned_word() -> (&'static AtomicU64, CUdeviceptr) {
    let host = get!(|host| cuMemHostAlloc(host, 8, CU_MEMHOSTALLOC_DEVICEMAP));
    (
        code!(AtomicU64::from_ptr(host.cast())),
        get!(|address| cuMemHostGetDevicePointer_v2(address, host, 0)),
    )
}

#[test]
fn a_stream_waits_until_each_condition_holds() {
    const HIGH: u64 = 1 << 32;
    isolated(&[], || {
        let (_context, stream) = (Context::new()?, stream(CU_STREAM_NON_BLOCKING));
        let (word, address) = pinned_word();
        for (wide, condition, value, unmet, met) in [
            (false, CU_STREAM_WAIT_VALUE_GEQ, 5, HIGH | 4, 5),
            // The comparison is cyclic.
            (false, CU_STREAM_WAIT_VALUE_GEQ, 1, 0xffff_ffff, 2),
            (
                false,
                CU_STREAM_WAIT_VALUE_GEQ,
                0x7fff_ffff,
                0x7fff_fffe,
                0x8000_0001,
            ),
            (false, CU_STREAM_WAIT_VALUE_EQ, 5, 6, HIGH | 5),
            (false, CU_STREAM_WAIT_VALUE_AND, 6, 9, 4),
            (false, CU_STREAM_WAIT_VALUE_NOR, 0xffff_fff0, 0xf, 0xb),
            (true, CU_STREAM_WAIT_VALUE_GEQ, u64::MAX, u64::MAX - 1, 3),
            (true, CU_STREAM_WAIT_VALUE_EQ, HIGH | 5, 5, HIGH | 5),
            (true, CU_STREAM_WAIT_VALUE_AND, HIGH, HIGH - 1, HIGH),
            (true, CU_STREAM_WAIT_VALUE_NOR, !HIGH, HIGH, 0),
        ] {
            word.store(unmet, SeqCst);
            match wide {
                false => ok!(cuStreamWaitValue32_v2(
                    stream,
                    address,
                    value as u32,
                    condition.0
                )),
                true => ok!(cuStreamWaitValue64_v2(stream, address, value, condition.0)),
            }
            std::thread::sleep(Duration::from_millis(30));
            gives!(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
            word.store(met, SeqCst);
            ok!(cuStreamSynchronize(stream));
        }
        Ok(())
    });
}

#[test]
fn a_write_follows_the_streams_work_and_releases_another_stream() {
    isolated(&[], || {
        let context = Context::new()?;
        let (flags, (word, result)) = (context.upload(&[0_u32, 9])?, pinned_word());
        let [producer, consumer] = [CU_STREAM_NON_BLOCKING; 2].map(stream);
        let data = context.upload(&[0_u64])?.address;
        delay(producer);
        ok!(cuStreamWriteValue64_v2(producer, data, 0x1_0000_0002, 0));
        ok!(cuStreamWriteValue32_v2(producer, flags.address, 1, 0));
        ok!(cuStreamWaitValue32_v2(consumer, flags.address, 1, 0));
        ok!(cuMemcpyAsync(result, data, 8, consumer));
        ok!(cuStreamSynchronize(consumer));
        assert_eq!(
            (word.load(SeqCst), flags.download::<u32>()?),
            (0x1_0000_0002, vec![1, 9])
        );
        Ok(())
    });
}

#[test]
fn a_batch_runs_in_order() -> Result {
    let context = Context::new()?;
    let words = context.upload(&[0_u64; 2])?;
    let operation = |kind, offset, value| {
        // A wait has the same layout.
        let mut operation = CUstreamBatchMemOpParams::default();
        operation.writeValue.operation = kind;
        operation.writeValue.address = words.address + offset;
        operation.writeValue.__bindgen_anon_1.value64 = value;
        operation
    };
    let mut barrier = CUstreamBatchMemOpParams::default();
    barrier.operation = CU_STREAM_MEM_OP_BARRIER;
    let mut batch = [
        operation(CU_STREAM_MEM_OP_WRITE_VALUE_64, 0, u64::MAX),
        operation(CU_STREAM_MEM_OP_WRITE_VALUE_32, 0, 3),
        barrier,
        operation(CU_STREAM_MEM_OP_WAIT_VALUE_32, 0, 3),
        operation(CU_STREAM_MEM_OP_WRITE_VALUE_32, 12, 1),
    ];
    ok!(cuStreamBatchMemOp_v2(null_mut(), 5, batch.as_mut_ptr(), 0));
    assert_eq!(words.download::<u64>()?, [0xffff_ffff_0000_0003, 1 << 32]);
    gives!(
        cuStreamBatchMemOp_v2(null_mut(), 256, [batch[0]; 256].as_mut_ptr(), 0),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn the_word_must_be_aligned_and_in_unmanaged_memory() -> Result {
    let _context = Context::new()?;
    let (device, managed) = (
        allocate(12),
        get!(|address| cuMemAllocManaged(address, 8, CU_MEM_ATTACH_GLOBAL.0)),
    );
    for address in [0, device + 4, device + 8, managed] {
        gives!(
            cuStreamWriteValue64_v2(null_mut(), address, 1, 0),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    gives!(
        cuStreamWaitValue32_v2(null_mut(), device, 0, 4),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}
