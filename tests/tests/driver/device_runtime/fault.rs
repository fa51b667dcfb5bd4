//! `trap`, `brkpt` and `assert`.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use crate::support::*;

const PTX: &str = include_str!("fault.ptx");

fn trap(module: &Module) -> Result {
    module
        .function("traps")?
        .launch(Shape::linear(2, 96), &[&40_u32])
}

fn fail_assertions(context: &Context, grid: [u32; 3], block: [u32; 3]) -> Result {
    let [message, file, function] =
        [c"x != 2", c"a.cu", c"void f(int)"].map(|text| context.upload(text.to_bytes_with_nul()));
    let shape = Shape {
        grid,
        block,
        shared_bytes: 0,
    };
    let kernel = context.load(PTX)?.function("asserts")?;
    kernel.launch(shape, &[&message?, &file?, &function?])
}

#[test]
fn a_trap_is_sticky_but_only_if_it_is_reached() {
    isolated(&[], || {
        let context = Context::new()?;
        let module = context.load(PTX)?;
        let nothing = module.function("nothing")?;
        let (stream, event) = (
            get!(|s| cuStreamCreate(s, 1)),
            get!(|e| cuEventCreate(e, 0)),
        );
        module
            .function("traps")?
            .launch(Shape::linear(2, 96), &[&96_u32])?;
        ok!(cuEventRecord(event, null_mut()));
        context.synchronize()?;

        trap(&module)?;
        gives!(cuStreamSynchronize(null_mut()), CUDA_ERROR_LAUNCH_FAILED);
        gives!(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
        gives!(cuStreamQuery(stream), CUDA_ERROR_LAUNCH_FAILED);
        gives!(cuEventSynchronize(event), CUDA_ERROR_LAUNCH_FAILED);
        gives!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_LAUNCH_FAILED);
        gives!(launch_one(nothing.0), CUDA_ERROR_LAUNCH_FAILED);
        Ok(())
    });
}

#[test]
fn each_thread_that_fails_an_assertion_says_so() {
    let stderr = isolated(&[], || {
        let context = Context::new()?;
        fail_assertions(&context, [1, 1, 2], [3, 2, 1])?;
        gives!(cuCtxSynchronize(), CUDA_ERROR_ASSERT);
        gives!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_ASSERT);
        Ok(())
    });
    let mut lines: Vec<_> = stderr
        .lines()
        .filter(|line| line.contains("a.cu"))
        .collect();
    lines.sort();
    let line = |(z, y)| {
        format!(
            "a.cu:12: void f(int): block: [0,0,{z}], thread: [2,{y},0] Assertion `x != 2` failed."
        )
    };
    assert_eq!(lines, [(0, 0), (0, 1), (1, 0), (1, 1)].map(line));
}

#[test]
fn after_a_fault_a_callback_is_told_and_a_host_function_is_not_run() {
    static SEEN: AtomicU32 = AtomicU32::new(0);
    unsafe extern "C" fn callback(_: CUstream, status: CUresult, _: *mut c_void) {
        SEEN.fetch_add(status.0, Ordering::Relaxed);
    }
    unsafe extern "C" fn function(_: *mut c_void) {
        SEEN.fetch_add(1, Ordering::Relaxed);
    }

    isolated(&[], || {
        let context = Context::new()?;
        let module = context.load(PTX)?;
        let kernel = module.function("breaks")?;
        // The first launch may wait for the device.
        module
            .function("traps")?
            .launch(Shape::linear(1, 1), &[&1_u32])?;
        let gate = gate(null_mut());
        ok!(launch_one(kernel.0));
        ok!(cuLaunchHostFunc(null_mut(), Some(function), null_mut()));
        ok!(cuStreamAddCallback(
            null_mut(),
            Some(callback),
            null_mut(),
            0
        ));
        drop(gate);
        gives!(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
        // A context whose fault is known already does not wait, so the callback may be yet to run.
        let deadline = Instant::now() + Duration::from_secs(60);
        while SEEN.load(Ordering::Relaxed) == 0 && Instant::now() < deadline {
            std::thread::yield_now();
        }
        assert_eq!(SEEN.load(Ordering::Relaxed), CUDA_ERROR_LAUNCH_FAILED.0);
        Ok(())
    });
}

mod zluda {
    use super::*;

    #[test]
    fn threads_that_wait_for_one_that_trapped_end_too() {
        isolated(&[], || {
            for kernel in [
                "spin_then_trap",
                "trap_then_spin_in_calls",
                "barriers",
                "counted_barrier",
            ] {
                for (threads, culprit) in [(32, 5_u32), (96, 70)] {
                    let context = Context::new()?;
                    let kernel = context.load(PTX)?.function(kernel)?;
                    kernel.launch(Shape::linear(3, threads), &[&culprit])?;
                    gives!(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
                }
            }
            Ok(())
        });
    }

    #[test]
    fn a_trap_is_named_once_and_ends_only_its_own_context() {
        let stderr = isolated(&[], || {
            let bystander = Context::new()?;
            let buffer = bystander.upload(&[7_u32])?;
            let context = Context::new()?;
            trap(&context.load(PTX)?)?;
            gives!(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
            gives!(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
            drop(context);
            assert_eq!(buffer.download::<u32>()?, [7]);
            Ok(())
        });
        assert_eq!(stderr.matches("executed `trap`").count(), 1, "{stderr}");
    }

    #[test]
    fn a_flood_of_assertions_is_cut_short() {
        let stderr = isolated(&[], || {
            let context = Context::new()?;
            fail_assertions(&context, [12, 1, 1], [3, 300, 1])?;
            gives!(cuCtxSynchronize(), CUDA_ERROR_ASSERT);
            Ok(())
        });
        assert!((1000..3600).contains(&stderr.matches("` failed.\n").count()));
        assert!(stderr.contains("more assertions failed"));
    }
}
