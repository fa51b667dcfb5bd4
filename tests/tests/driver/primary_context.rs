//! Primary contexts. There is one for each device, so every test has a process of its own.

use crate::support::*;

fn retain() -> CUcontext {
    ok!(cuInit(0));
    get!(|context| cuDevicePrimaryCtxRetain(context, 0))
}

fn is_active() -> bool {
    get!(|active| cuDevicePrimaryCtxGetState(0, &mut 0, active)) != 0
}

#[test]
fn the_last_release_ends_the_context() {
    isolated(&[], || {
        let context = retain();
        assert!(get!(|current| cuCtxGetCurrent(current)).is_null());
        assert_eq!(retain(), context);
        ok!(cuCtxSetCurrent(context));

        ok!(cuDevicePrimaryCtxRelease_v2(0));
        assert!(is_active());
        ok!(cuMemAlloc_v2(&mut 0, 4));

        ok!(cuDevicePrimaryCtxRelease_v2(0));
        assert!(!is_active());
        gives!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_CONTEXT_IS_DESTROYED);
        gives!(cuDevicePrimaryCtxRelease_v2(0), CUDA_ERROR_INVALID_CONTEXT);
        Ok(())
    });
}

#[test]
fn a_reset_frees_the_memory_and_keeps_the_references() {
    isolated(&[], || {
        ok!(cuCtxSetCurrent(retain()));
        let memory = get!(|address| cuMemAlloc_v2(address, 4));
        ok!(cuStreamSynchronize(CU_STREAM_PER_THREAD));
        ok!(cuDevicePrimaryCtxReset_v2(0));
        assert!(!is_active());

        ok!(cuCtxSetCurrent(retain()));
        gives!(cuMemFree_v2(memory), CUDA_ERROR_INVALID_VALUE);
        ok!(cuStreamSynchronize(CU_STREAM_PER_THREAD));
        ok!(cuDevicePrimaryCtxRelease_v2(0));
        ok!(cuDevicePrimaryCtxRelease_v2(0));
        Ok(())
    });
}

#[test]
fn flags_can_be_set_before_the_context_is_active() {
    isolated(&[], || {
        ok!(cuInit(0));
        ok!(cuDevicePrimaryCtxSetFlags_v2(0, CU_CTX_SCHED_YIELD.0));
        assert!(!is_active());
        ok!(cuCtxSetCurrent(retain()));
        let flags = get!(|flags| cuCtxGetFlags(flags));
        assert_eq!(flags & CU_CTX_SCHED_MASK.0, CU_CTX_SCHED_YIELD.0);
        Ok(())
    });
}

#[test]
fn a_primary_context_cannot_be_destroyed() {
    isolated(&[], || {
        gives!(cuCtxDestroy_v2(retain()), CUDA_ERROR_INVALID_CONTEXT);
        assert!(is_active());
        Ok(())
    });
}
