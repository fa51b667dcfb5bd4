//! Created contexts, and each thread's stack of them.

use crate::support::*;

fn current() -> CUcontext {
    get!(|context| cuCtxGetCurrent(context))
}

#[test]
fn contexts_form_a_stack() -> Result {
    let (outer, inner) = (Context::new()?, Context::new()?);
    assert_eq!(current(), inner.0);
    assert_eq!(get!(|popped| cuCtxPopCurrent_v2(popped)), inner.0);
    assert_eq!(current(), outer.0);

    ok!(cuCtxSetCurrent(inner.0));
    for _ in 0..100 {
        ok!(cuCtxPushCurrent_v2(outer.0));
    }
    for _ in 0..100 {
        ok!(cuCtxSetCurrent(null_mut()));
    }
    assert_eq!(get!(|popped| cuCtxPopCurrent_v2(popped)), inner.0);
    assert!(current().is_null());
    gives!(cuCtxPopCurrent_v2(null_mut()), CUDA_ERROR_INVALID_CONTEXT);
    Ok(())
}

#[test]
fn another_thread_starts_without_a_context() -> Result {
    let _context = Context::new()?;
    let other = std::thread::spawn(|| {
        assert!(current().is_null());
        gives!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_INVALID_CONTEXT);
        gives!(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
        gives!(cuStreamQuery(null_mut()), CUDA_ERROR_INVALID_CONTEXT);
    });
    other.join().unwrap();
    Ok(())
}

#[test]
fn a_context_destroyed_by_another_thread_stays_current_and_says_so() {
    ok!(cuInit(0));
    let context = get!(|context| cuCtxCreate_v4(context, null_mut(), 0, 0));
    let handle = context as usize;
    let destroyer = std::thread::spawn(move || ok!(cuCtxDestroy_v2(handle as CUcontext)));
    destroyer.join().unwrap();
    assert_eq!(current(), context);
    gives!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

#[test]
fn a_context_knows_its_device_flags_and_identity() -> Result {
    let first = Context::new()?;
    let flags = CU_CTX_SCHED_BLOCKING_SYNC.0;
    let second = Context(get!(|context| cuCtxCreate_v3(
        context,
        null_mut(),
        0,
        flags,
        0
    )));
    assert_eq!(
        get!(|flags| cuCtxGetFlags(flags)) & CU_CTX_SCHED_MASK.0,
        flags
    );
    assert_eq!(get!(|device| cuCtxGetDevice_v2(device, first.0)), 0);
    assert_eq!(
        get!(|version| cuCtxGetApiVersion(null_mut(), version)),
        3020
    );
    let id = |context| get!(|id| cuCtxGetId(context, id));
    assert_eq!(id(null_mut()), id(second.0));
    assert_ne!(id(first.0), id(second.0));
    Ok(())
}

#[test]
fn bad_arguments_create_nothing() {
    ok!(cuInit(0));
    let two_policies = CU_CTX_SCHED_SPIN.0 | CU_CTX_SCHED_YIELD.0;
    gives!(
        cuCtxCreate_v2(&mut null_mut(), two_policies, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuCtxCreate_v2(&mut null_mut(), 1 << 20, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuCtxCreate_v2(&mut null_mut(), 0, 99),
        CUDA_ERROR_INVALID_DEVICE
    );
    gives!(cuCtxCreate_v2(null_mut(), 0, 0), CUDA_ERROR_INVALID_VALUE);
    gives!(cuCtxDestroy_v2(null_mut()), CUDA_ERROR_INVALID_VALUE);
    assert!(current().is_null());
}

#[test]
fn the_last_detach_destroys_the_context() {
    ok!(cuInit(0));
    let context = get!(|context| cuCtxCreate_v2(context, 0, 0));
    gives!(cuCtxAttach(&mut null_mut(), 1), CUDA_ERROR_INVALID_VALUE);
    assert_eq!(get!(|attached| cuCtxAttach(attached, 0)), context);
    ok!(cuCtxDetach(context));
    assert_eq!(current(), context);
    ok!(cuCtxDetach(context));
    assert!(current().is_null());
    gives!(cuCtxAttach(&mut null_mut(), 0), CUDA_ERROR_INVALID_CONTEXT);
}

#[test]
fn limits_and_preferences_are_read_back() -> Result {
    let _context = Context::new()?;
    for (limit, value) in [
        (CU_LIMIT_STACK_SIZE, 4096),
        (CU_LIMIT_MALLOC_HEAP_SIZE, 32 << 20),
    ] {
        ok!(cuCtxSetLimit(limit, value));
        assert_eq!(get!(|value| cuCtxGetLimit(value, limit)), value);
    }
    let mut shares_with_graphics = 1;
    ok!(cuCtxGetLimit(
        &mut shares_with_graphics,
        CU_LIMIT_CIG_ENABLED
    ));
    assert_eq!(shares_with_graphics, 0);
    gives!(
        cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1 << 30),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
    assert_eq!(
        get!(|config| cuCtxGetCacheConfig(config)),
        CU_FUNC_CACHE_PREFER_L1
    );
    gives!(
        cuCtxSetCacheConfig(CUfunc_cache(9)),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn destruction_releases_all_that_the_context_owns() {
        // In a shared process, another test could be given the freed address.
        isolated(&[], || {
            let _survivor = Context::new()?;
            let context = Context::new()?;
            let stream = get!(|stream| cuStreamCreate(stream, 0));
            let event = get!(|event| cuEventCreate(event, 0));
            let module = kernels(&context)?;
            let (function, module) = (module.function("count")?.0, module.0);
            let (memory, handle) = (context.upload(&[0_u8])?.address, context.0);
            drop(context);

            gives!(cuStreamQuery(stream), CUDA_ERROR_INVALID_HANDLE);
            gives!(cuEventQuery(event), CUDA_ERROR_INVALID_HANDLE);
            gives!(launch_one(function), CUDA_ERROR_INVALID_HANDLE);
            gives!(cuModuleUnload(module), CUDA_ERROR_INVALID_HANDLE);
            gives!(cuMemFree_v2(memory), CUDA_ERROR_INVALID_VALUE);
            gives!(cuCtxSetCurrent(handle), CUDA_ERROR_INVALID_CONTEXT);
            gives!(cuCtxDestroy_v2(handle), CUDA_ERROR_INVALID_CONTEXT);
            Ok(())
        });
    }

    #[test]
    fn made_up_handles_and_those_of_another_kind_are_refused() -> Result {
        let context = Context::new()?;
        for handle in [context.0 as usize, 3, 0xdead_beef, usize::MAX] {
            gives!(cuStreamSynchronize(handle as _), CUDA_ERROR_INVALID_HANDLE);
            gives!(cuEventDestroy_v2(handle as _), CUDA_ERROR_INVALID_HANDLE);
            gives!(cuModuleUnload(handle as _), CUDA_ERROR_INVALID_HANDLE);
            gives!(cuLibraryUnload(handle as _), CUDA_ERROR_INVALID_HANDLE);
            gives!(launch_one(handle as _), CUDA_ERROR_INVALID_HANDLE);
        }
        gives!(
            cuCtxPushCurrent_v2(0xdead_beef_usize as _),
            CUDA_ERROR_INVALID_CONTEXT
        );
        Ok(())
    }
}
