//! A kernel's fault, which ends the GPU's use for the whole process.

use crate::support::*;

#[test]
fn an_illegal_address_is_sticky_and_the_context_can_still_be_destroyed() {
    isolated(&[], || {
        let context = Context::new()?;
        let (module, buffer) = (kernels(&context)?, context.upload(&[0_u32])?);
        let (store, count) = (module.function("store")?, module.function("count")?);
        expect_illegal_access();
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

#[test]
fn after_a_trap_a_stream_takes_no_work_of_any_kind() {
    isolated(&[], || {
        let context = Context::new()?;
        let (stream, event, address) = (stream(CU_STREAM_DEFAULT), event(), allocate(8));
        let module = context.load(format!("{HEADER}.visible .entry fail() {{ trap; }}"))?;
        ok!(launch_one(module.function("fail")?.0));
        let fault = context.synchronize().unwrap_err().code;

        gives!(cuMemsetD8Async(address, 0, 8, stream), fault);
        gives!(cuMemcpyDtoDAsync_v2(address, address + 4, 4, stream), fault);
        gives!(cuStreamWriteValue32_v2(stream, address, 0, 0), fault);
        gives!(cuEventRecord(event, stream), fault);
        gives!(cuMemAllocAsync(&mut 0, 4, stream), fault);
        gives!(cuMemFreeAsync(address, stream), fault);
        Ok(())
    });
}
