//! What `cuLaunchKernel` costs beyond HIP's launch, with one thread and with one on each core.

#[cfg(not(target_os = "linux"))]
fn main() {
    panic!("this benchmark needs Linux");
}

#[cfg(target_os = "linux")]
fn main() -> zluda_tests::Result {
    linux::main()
}

#[cfg(target_os = "linux")]
mod linux {
    use std::process::Command;
    use std::sync::Barrier;
    use std::time::Instant;
    use std::{env, thread};

    use zluda_tests::api::*;
    use zluda_tests::stand_in::idle::{self, Counters};
    use zluda_tests::{Check, Context, Result, output};

    const LAUNCHES: usize = 200_000;
    const RUNS: usize = 9;

    pub fn main() -> Result {
        let Some(counters) = Counters::find() else {
            let hip = idle::build();
            let mut again = Command::new(env::current_exe().unwrap());
            let status = again.envs(hip.variables()).status();
            assert!(status.unwrap().success());
            return Ok(());
        };
        let context = Context::new()?;
        let memory = context.upload(&[0_u32])?;
        let kernels = idle::kernels(&context)?;
        // An open capture must cost the other streams nothing.
        // SAFETY: The pointer is to a local.
        unsafe {
            let stream = output(|stream| cuStreamCreate(stream, CU_STREAM_NON_BLOCKING.0))?;
            cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED).check()?;
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        println!("ns for each launch        1 thread {cores:>2} threads");
        for (handle, kernel) in kernels {
            for (kind, (stream, _)) in idle::streams()?.into_iter().enumerate() {
                let case = Case {
                    counters,
                    context: context.0.addr(),
                    kernel: kernel.addr(),
                    address: memory.address,
                    kind,
                };
                let (one, all) = (case.nanoseconds(1)?, case.nanoseconds(cores)?);
                println!("{handle:<12}{stream:<12}{one:>10.0}{all:>11.0}");
            }
        }
        Ok(())
    }

    /// All threads share the context and the kernel.
    struct Case {
        counters: Counters,
        context: usize,
        kernel: usize,
        address: CUdeviceptr,
        /// An index into [`idle::streams`].
        kind: usize,
    }

    impl Case {
        /// The slowest thread's time, in the best run.
        fn nanoseconds(&self, threads: usize) -> Result<f64> {
            let start = Barrier::new(threads);
            let times: Vec<_> = thread::scope(|scope| {
                let workers =
                    Vec::from_iter((0..threads).map(|_| scope.spawn(|| self.run(&start))));
                let finished = workers.into_iter().map(|worker| worker.join().unwrap());
                finished.collect::<Result<_>>()
            })?;
            let slowest = |run| times.iter().map(|own| own[run]).fold(0.0, f64::max);
            Ok((0..RUNS).map(slowest).fold(f64::MAX, f64::min) * 1e9 / LAUNCHES as f64)
        }

        fn run(&self, start: &Barrier) -> Result<[f64; RUNS]> {
            // SAFETY: The context is alive.
            unsafe { cuCtxSetCurrent(self.context as CUcontext) }.check()?;
            let (_, stream) = idle::streams()?[self.kind];
            let mut times = [0.0; RUNS];
            for time in &mut times {
                start.wait();
                let began = Instant::now();
                // SAFETY: The handles last as long as the context.
                unsafe { idle::launch(self.kernel as CUfunction, stream, self.address, LAUNCHES) }?;
                *time = began.elapsed().as_secs_f64();
            }
            assert_eq!((self.counters.launches)(), RUNS * LAUNCHES);
            Ok(times)
        }
    }
}
