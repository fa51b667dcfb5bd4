//! What the driver makes of each runtime that the software GPU can behave as.

mod zluda {
    use crate::support::*;

    fn under(runtime: &str, linux_features: i32, deep_stack: CUresult) {
        let variables = [
            ("ZLUDA_DEVICE", &"sim" as _),
            ("ZLUDA_SIM_RUNTIME", &runtime as _),
        ];
        isolated(&variables, || {
            let context = Context::new()?;
            let features = [
                CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
                CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
            ];
            assert_eq!(features.map(attribute), [linux_features; 2]);

            assert_eq!(attribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY), 1);
            let word = get!(|word| cuMemAllocManaged(word, 4, CU_MEM_ATTACH_GLOBAL.0));
            ok!(store(word, 7));
            assert_eq!(code!(*(word as *const u32)), 7);

            // A stack that HIP would cut is refused, and not left to overflow.
            let deep = context.load(include_str!("recursion.ptx"))?;
            let launched = code!(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 20_000))
                .check()
                .and_then(|()| {
                    let kernel = deep.function("deep")?;
                    kernel.launch(Shape::linear(1, 1), &[&word, &100_u32])
                });
            assert_eq!(launched, deep_stack.check());
            code!(cuCtxSynchronize()).check()
        });
    }

    #[test]
    fn hip_7_has_everything() {
        under("hip7", 1, CUDA_SUCCESS);
    }

    #[test]
    fn hip_6_has_no_deep_stack() {
        under("hip6", 1, CUDA_ERROR_INVALID_VALUE);
    }

    #[test]
    fn windows_has_no_concurrent_managed_access_or_cooperative_launch_either() {
        under("windows", 0, CUDA_ERROR_INVALID_VALUE);
    }
}
