//! Random work in several streams, against a model that does the same work one step at a time.
//!
//! Steps that share a buffer are ordered by an event, unless the legacy stream's rule orders them.

use std::time::Duration;

use fastrand::Rng;

use crate::support::*;

const LENGTH: usize = 64;
const BYTES: usize = LENGTH * 4;
const LEGACY: usize = 0;
/// The streams before this index are blocking ones.
const NON_BLOCKING: usize = 4;

struct Slot {
    address: CUdeviceptr,
    model: [f32; LENGTH],
    /// The index of the last stream to use the buffer, and an event after that use.
    last: (usize, CUevent),
}

fn ordered_anyway(earlier: usize, later: usize) -> bool {
    earlier == later || (earlier.min(later) == LEGACY && earlier.max(later) < NON_BLOCKING)
}

fn run(seed: u64) -> Result {
    let (context, mut random) = (Context::new()?, Rng::with_seed(seed));
    let add = kernels(&context)?.function("add")?.0;
    let urgent = get!(|stream| cuStreamCreateWithPriority(stream, CU_STREAM_NON_BLOCKING.0, -1));
    let streams = [
        CU_STREAM_LEGACY,
        CU_STREAM_PER_THREAD,
        stream(CU_STREAM_DEFAULT),
        stream(CU_STREAM_DEFAULT),
        stream(CU_STREAM_NON_BLOCKING),
        urgent,
    ];
    let mut slots = [(); 8].map(|()| {
        let (address, event) = (allocate(BYTES), event());
        ok!(cuMemsetD8Async(address, 0, BYTES, CU_STREAM_LEGACY));
        ok!(cuEventRecord(event, CU_STREAM_LEGACY));
        Slot {
            address,
            model: [0.0; LENGTH],
            last: (LEGACY, event),
        }
    });

    for _ in 0..300 {
        let index = random.usize(..streams.len());
        let stream = streams[index];
        random.shuffle(&mut slots);
        let [to, from, ..] = &mut slots;
        for (earlier, event) in [to.last, from.last] {
            if !ordered_anyway(earlier, index) {
                ok!(cuStreamWaitEvent(stream, event, 0));
            }
        }
        if random.u8(..10) == 0 {
            on_host(stream, || std::thread::sleep(Duration::from_millis(2)));
        }
        let (start, value) = (random.usize(..LENGTH / 2), f32::from(random.u8(..)));
        let place = to.address + 4 * start as u64;
        match random.u8(..6) {
            0 => {
                ok!(cuMemsetD2D32Async(place, 16, value.to_bits(), 1, 5, stream));
                (0..5).for_each(|row| to.model[start + 4 * row] = value);
            }
            1 => {
                ok!(cuStreamWriteValue32_v2(stream, place, value.to_bits(), 0));
                to.model[start] = value;
            }
            2 => {
                ok!(cuMemcpyDtoDAsync_v2(place, from.address, BYTES / 2, stream));
                to.model[start..][..LENGTH / 2].copy_from_slice(&from.model[..LENGTH / 2]);
            }
            3 => {
                ok!(cuMemFreeAsync(to.address, stream));
                to.address = get!(|address| cuMemAllocAsync(address, BYTES, stream));
                ok!(cuMemcpyAsync(to.address, from.address, BYTES, stream));
                to.model = from.model;
            }
            4 if start == 0 => assert_eq!(read(from.address, stream), from.model, "seed {seed}"),
            _ => {
                let values = [to.address, from.address, to.address, LENGTH as u64];
                let mut arguments = values
                    .each_ref()
                    .map(|value| std::ptr::from_ref(value).cast_mut().cast());
                ok!(cuLaunchKernel(
                    add,
                    1,
                    1,
                    1,
                    LENGTH as u32,
                    1,
                    1,
                    0,
                    stream,
                    arguments.as_mut_ptr(),
                    null_mut()
                ));
                to.model
                    .iter_mut()
                    .zip(from.model)
                    .for_each(|(sum, term)| *sum += term);
            }
        }
        for slot in [to, from] {
            slot.last.0 = index;
            ok!(cuEventRecord(slot.last.1, stream));
        }
    }
    context.synchronize()?;
    for slot in slots {
        assert_eq!(read(slot.address, null_mut()), slot.model, "seed {seed}");
        ok!(cuMemFree_v2(slot.address));
    }
    Ok(())
}

fn read(address: CUdeviceptr, stream: CUstream) -> [f32; LENGTH] {
    let mut values = [0.0; LENGTH];
    ok!(cuMemcpyDtoHAsync_v2(
        values.as_mut_ptr().cast(),
        address,
        BYTES,
        stream
    ));
    ok!(cuStreamSynchronize(stream));
    values
}

/// Other tests' work in the same queues would hide a missing order.
#[test]
fn random_work_in_six_streams_agrees_with_a_sequential_model() {
    isolated(&[], || (0..10).try_for_each(run));
}
