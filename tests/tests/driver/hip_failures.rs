//! A failure in each of HIP's calls in turn.

mod zluda {
    use zluda_tests::stand_in::failing::{self, with_failure};

    use crate::support::*;

    const CALL: &str = "ZLUDA_TEST_FAILING_CALL";

    /// Succeeds only with the right result.
    fn work() -> Result {
        let context = Context::new()?;
        let numbers = context.upload(&[1.0_f32, 2.0, 3.0])?;
        let add = kernels(&context)?.function("add")?;
        let stream = output(|stream| code!(cuStreamCreate(stream, 0)))?;
        let event = output(|event| code!(cuEventCreate(event, 0)))?;
        let spare = output(|address| code!(cuMemAllocAsync(address, 12, stream)))?;
        let pinned = output(|address| code!(cuMemAllocHost_v2(address, 12)))?;
        add.launch(Shape::linear(1, 3), &[&numbers, &numbers, &spare, &3_u32])?;

        code!(cuStreamBeginCapture_v2(
            stream,
            CU_STREAM_CAPTURE_MODE_RELAXED
        ))
        .check()?;
        code!(cuMemsetD32Async(spare, 0, 1, stream)).check()?;
        code!(cuMemcpyDtoHAsync_v2(pinned, spare, 12, stream)).check()?;
        let graph = output(|graph| code!(cuStreamEndCapture(stream, graph)))?;
        let executable = output(|it| code!(cuGraphInstantiateWithFlags(it, graph, 0)))?;
        code!(cuGraphLaunch(executable, stream)).check()?;
        code!(cuMemFreeAsync(spare, stream)).check()?;
        code!(cuEventRecord(event, stream)).check()?;
        code!(cuEventSynchronize(event)).check()?;
        assert_eq!(code!(pinned.cast::<[f32; 3]>().read()), [0.0, 4.0, 6.0]);
        Ok(())
    }

    #[test]
    fn a_failed_call_gives_an_error_or_does_no_harm() {
        let hip = (!is_isolated()).then(failing::build);
        let variables = Vec::from_iter(hip.iter().flat_map(|hip| hip.variables()));
        let stderr = isolated(&variables, || {
            work()?;
            let mut errors = 0;
            for nth in 1.. {
                let (result, came) = with_failure(nth, work);
                if !came {
                    break;
                }
                if let Err(error) = result {
                    assert_eq!(error.code, CUDA_ERROR_OUT_OF_MEMORY, "in call {nth}");
                    errors += 1;
                }
            }
            assert!(errors > 20, "only {errors} failures were seen");
            work()
        });
        assert!(!stderr.contains("panicked"), "{stderr}");
    }

    #[test]
    fn a_failure_while_starting_fails_cuinit_or_leaves_a_working_driver() {
        let hip = (!is_isolated()).then(failing::build);
        for nth in 1.. {
            let (call, mut variables) = (nth.to_string(), Vec::new());
            variables.extend(hip.iter().flat_map(|hip| hip.variables()));
            variables.push((CALL, &call));
            let stderr = isolated(&variables, || {
                let nth = std::env::var(CALL).unwrap().parse().unwrap();
                match with_failure(nth, || code!(cuInit(0))) {
                    // Some calls only ask for what HIP need not have.
                    (CUDA_SUCCESS, true) => work()?,
                    (code, true) => assert_eq!(code!(cuInit(0)), code),
                    (code, false) => eprintln!("it starts: {code}"),
                }
                Ok(())
            });
            assert!(!stderr.contains("panicked"), "{stderr}");
            if stderr.contains("it starts") {
                assert!(nth > 1 && stderr.contains("CUDA_SUCCESS"), "{stderr}");
                break;
            }
        }
    }
}
