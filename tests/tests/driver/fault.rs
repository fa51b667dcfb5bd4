//! A kernel's fault, which ends the GPU's use for the whole process.

use crate::support::*;

#[test]
fn an_illegal_address_is_sticky_and_the_context_can_still_be_destroyed() {
    isolated(&[], || {
        let context = Context::new()?;
        let (module, buffer) = (kernels(&context)?, context.upload(&[0_u32])?);
        let (store, count) = (module.function("store")?, module.function("count")?);
        store.launch(Shape::linear(1, 1), &[&1_u32, &64_u64])?;

        gives!(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
        gives!(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
        gives!(cuStreamQuery(null_mut()), CUDA_ERROR_ILLEGAL_ADDRESS);
        gives!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
        gives!(launch_one(count.0), CUDA_ERROR_ILLEGAL_ADDRESS);
        assert_eq!(
            buffer.download::<u32>().unwrap_err().code,
            CUDA_ERROR_ILLEGAL_ADDRESS
        );

        ok!(cuDeviceGetCount(&mut 0));
        ok!(cuCtxDestroy_v2(context.0));
        std::mem::forget(context);
        Ok(())
    });
}
