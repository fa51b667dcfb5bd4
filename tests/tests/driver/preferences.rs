//! Settings that are only hints, and queries with fixed answers.

use crate::support::*;

#[test]
fn the_capability_agrees_with_its_attributes() {
    let expected = [
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
    ]
    .map(attribute);
    let mut major = 0;
    let minor = get!(|minor| cuDeviceComputeCapability(&mut major, minor, 0));
    assert_eq!([major, minor], expected);
    gives!(
        cuDeviceComputeCapability(&mut 0, &mut 0, 1000),
        CUDA_ERROR_INVALID_DEVICE
    );
}

#[test]
fn a_context_keeps_the_flags_that_are_set() -> Result {
    let _context = Context::new()?;
    ok!(cuCtxSetFlags(CU_CTX_SCHED_YIELD.0));
    assert_eq!(
        get!(|flags| cuCtxGetFlags(flags)) & CU_CTX_SCHED_MASK.0,
        CU_CTX_SCHED_YIELD.0
    );
    gives!(cuCtxSetFlags(1 << 30), CUDA_ERROR_INVALID_VALUE);
    Ok(())
}

#[test]
fn cache_and_bank_settings_are_checked() -> Result {
    let context = Context::new()?;
    let function = kernels(&context)?.function("count")?.0;
    let kernel =
        get!(|kernel| cuLibraryGetKernel(kernel, load_library(KERNELS), c"count".as_ptr()));
    for (cache, banks, expected) in [
        (
            CU_FUNC_CACHE_PREFER_L1,
            CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE,
            CUDA_SUCCESS,
        ),
        (CUfunc_cache(9), CUsharedconfig(9), CUDA_ERROR_INVALID_VALUE),
    ] {
        gives!(cuFuncSetCacheConfig(function, cache), expected);
        gives!(cuKernelSetCacheConfig(kernel, cache, 0), expected);
        gives!(cuFuncSetSharedMemConfig(function, banks), expected);
        gives!(cuCtxSetSharedMemConfig(banks), expected);
    }
    // A device whose banks have a fixed size reports that size.
    assert_eq!(
        get!(|banks| cuCtxGetSharedMemConfig(banks)),
        CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE
    );
    ok!(cuCtxResetPersistingL2Cache());

    drop(context);
    gives!(
        cuCtxGetSharedMemConfig(&mut CUsharedconfig(0)),
        CUDA_ERROR_INVALID_CONTEXT
    );
    gives!(cuCtxResetPersistingL2Cache(), CUDA_ERROR_INVALID_CONTEXT);
    Ok(())
}

#[test]
fn parameters_are_counted() -> Result {
    let context = Context::new()?;
    let function = kernels(&context)?.function("add")?.0;
    let kernel =
        get!(|kernel| cuLibraryGetKernel(kernel, load_library(KERNELS), c"store".as_ptr()));
    assert_eq!(get!(|count| cuFuncGetParamCount(function, count)), 4);
    assert_eq!(get!(|count| cuKernelGetParamCount(kernel, count)), 2);
    gives!(
        cuFuncGetParamCount(function, null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuKernelGetParamCount(kernel, null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn occupancy_with_the_default_flags_is_the_plain_one() -> Result {
    let context = Context::new()?;
    let function = kernels(&context)?.function("add")?.0;
    let blocks = |out, flags| {
        code!(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            out, function, 96, 4096, flags
        ))
    };
    let size = |out, flags| {
        code!(cuOccupancyMaxPotentialBlockSizeWithFlags(
            &mut 0, out, function, None, 0, 200, flags
        ))
    };
    assert_eq!(
        output(|out| blocks(out, 0))?,
        get!(|out| cuOccupancyMaxActiveBlocksPerMultiprocessor(out, function, 96, 4096))
    );
    assert_eq!(
        output(|out| size(out, 0))?,
        get!(|out| cuOccupancyMaxPotentialBlockSize(&mut 0, out, function, None, 0, 200))
    );
    assert_eq!(
        [blocks(&mut 0, 8), size(&mut 0, 8)],
        [CUDA_ERROR_INVALID_VALUE; 2]
    );
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn there_is_no_execution_affinity() -> Result {
        let _context = Context::new()?;
        let (count, unknown) = (CU_EXEC_AFFINITY_TYPE_SM_COUNT, CU_EXEC_AFFINITY_TYPE_MAX);
        assert_eq!(
            get!(|supported| cuDeviceGetExecAffinitySupport(supported, count, 0)),
            0
        );
        gives!(
            cuDeviceGetExecAffinitySupport(&mut 0, unknown, 0),
            CUDA_ERROR_INVALID_VALUE
        );
        gives!(
            cuCtxGetExecAffinity(&mut Default::default(), count),
            CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY
        );
        Ok(())
    }
}
