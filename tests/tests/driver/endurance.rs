//! Many threads that create, use and destroy everything, for a long time.

use crate::support::*;

const THREADS: u32 = 16;

fn cycle(value: u32) -> Result {
    let context = Context::new()?;
    let (stream, done) = (stream(CU_STREAM_NON_BLOCKING), event());
    let (plain, pooled) = (
        allocate(4096),
        get!(|address| cuMemAllocAsync(address, 4096, stream)),
    );
    ok!(cuMemsetD32Async(pooled, value, 1024, stream));
    ok!(cuMemcpyDtoDAsync_v2(plain, pooled, 4096, stream));
    ok!(cuMemFreeAsync(pooled, stream));
    ok!(cuEventRecord(done, stream));
    ok!(cuStreamDestroy_v2(stream));
    let module = kernels(&context)?;
    ok!(cuStreamWaitEvent(null_mut(), done, 0));
    // Compiling takes most of the time.
    if value.is_multiple_of(10) {
        module
            .function("store")?
            .launch(Shape::linear(1, 1), &[&value, &plain])?;
    }
    assert_eq!(read_u32(plain), value);
    context.synchronize()
}

fn cycles(count: u32) {
    std::thread::scope(|scope| {
        for thread in 0..THREADS {
            scope.spawn(move || {
                (thread..count)
                    .step_by(THREADS as usize)
                    .try_for_each(cycle)
                    .unwrap()
            });
        }
    });
}

#[test]
fn sixteen_threads_finish_their_cycles() {
    cycles(64);
}

#[test]
#[ignore = "compiles a thousand kernels"]
fn ten_thousand_cycles_need_no_more_memory_than_a_thousand() {
    let stderr = isolated(&[], || {
        cycles(1_000);
        let early = os::resident_bytes();
        cycles(9_000);
        let late = os::resident_bytes();
        eprintln!("{early} bytes, and then {late}");
        assert!(late * 100 <= early * 105);
        Ok(())
    });
    print!("{stderr}");
}
