//! The error codes of queries and of other calls that have one way to go wrong for each argument.

use crate::support::*;

const NO_DEVICE: CUdevice = 1000;

/// Asserts that each call gives the code that heads its list.
macro_rules! refused {
    ($($code:ident: $($call:expr),+;)+) => {
        $($(gives!($call, $code);)+)+
    };
}

#[test]
fn a_device_must_exist_and_a_result_needs_a_place() {
    ok!(cuInit(0));
    let text = &mut [0; 64];
    refused! {
        CUDA_ERROR_INVALID_DEVICE:
            cuDeviceGetName(text.as_mut_ptr(), 64, NO_DEVICE),
            cuDeviceGetPCIBusId(text.as_mut_ptr(), 64, NO_DEVICE),
            cuDeviceGetProperties(&mut Default::default(), NO_DEVICE),
            cuDeviceGetUuid_v2(&mut Default::default(), NO_DEVICE),
            cuDevicePrimaryCtxGetState(NO_DEVICE, &mut 0, &mut 0),
            cuDevicePrimaryCtxReset_v2(NO_DEVICE),
            cuDevicePrimaryCtxRetain(&mut null_mut(), NO_DEVICE),
            cuDevicePrimaryCtxSetFlags_v2(NO_DEVICE, 0),
            cuDeviceGetDefaultMemPool(&mut null_mut(), NO_DEVICE);
        CUDA_ERROR_INVALID_VALUE:
            cuDeviceGetName(null_mut(), 64, 0),
            cuDeviceGetPCIBusId(text.as_mut_ptr(), -1, 0),
            cuDeviceGetProperties(null_mut(), 0),
            cuDeviceGetUuid_v2(null_mut(), 0),
            cuDevicePrimaryCtxGetState(0, null_mut(), null_mut()),
            cuDevicePrimaryCtxRetain(null_mut(), 0),
            cuDevicePrimaryCtxSetFlags_v2(0, 1 << 30),
            cuDeviceGetMemPool(null_mut(), 0),
            cuDriverGetVersion(null_mut()),
            cuCtxGetCurrent(null_mut()),
            cuModuleGetLoadingMode(null_mut());
    }
}

#[test]
fn a_question_about_the_current_context_needs_one() -> Result {
    let library = load_library(KERNELS);
    refused! {
        CUDA_ERROR_INVALID_CONTEXT:
            cuCtxGetApiVersion(null_mut(), &mut 0),
            cuCtxGetCacheConfig(&mut CUfunc_cache(0)),
            cuCtxGetDevice(&mut 0),
            cuCtxGetDevice_v2(&mut 0, null_mut()),
            cuCtxGetFlags(&mut 0),
            cuCtxGetId(null_mut(), &mut 0),
            cuCtxGetStreamPriorityRange(&mut 0, &mut 0),
            cuMemGetInfo_v2(&mut 0, &mut 0),
            cuMemAllocHost_v2(&mut null_mut(), 4),
            cuStreamCreateWithPriority(&mut null_mut(), 0, 0),
            cuStreamGetCtx(CU_STREAM_LEGACY, &mut null_mut()),
            cuLibraryGetModule(&mut null_mut(), library),
            cuLibraryGetGlobal(&mut 0, &mut 0, library, c"counter".as_ptr());
    }
    let (other, _current) = (Context::new()?, Context::new()?);
    refused! {
        CUDA_ERROR_INVALID_CONTEXT: cuCtxDetach(other.0);
        CUDA_ERROR_INVALID_VALUE: cuCtxGetLimit(&mut 0, CUlimit(999));
    }
    Ok(())
}

#[test]
fn streams_check_their_flags_and_results() -> Result {
    let _context = Context::new()?;
    let (stream, word) = (stream(CU_STREAM_DEFAULT), allocate(16));
    refused! {
        CUDA_ERROR_INVALID_VALUE:
            cuStreamCreateWithPriority(&mut null_mut(), 2, 0),
            cuStreamGetAttribute(stream, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &mut Default::default()),
            cuStreamGetDevice(stream, null_mut()),
            cuStreamGetFlags(stream, null_mut()),
            cuStreamGetId(stream, null_mut()),
            cuStreamGetPriority(stream, null_mut()),
            cuStreamWaitValue64_v2(stream, word + 4, 0, 0),
            cuEventRecordWithFlags(event(), stream, 2),
            cuEventRecordWithFlags(event(), stream, CU_EVENT_RECORD_EXTERNAL.0);
        CUDA_ERROR_INVALID_HANDLE: cuEventRecordWithFlags(null_mut(), stream, 0);
    }
    code!(cuStreamSynchronize(stream)).check()
}

#[test]
fn functions_and_modules_check_their_questions() -> Result {
    let context = Context::new()?;
    let module = kernels(&context)?;
    let store = module.function("store")?.0;
    refused! {
        CUDA_ERROR_INVALID_VALUE:
            cuFuncGetModule(null_mut(), store),
            cuFuncGetName(null_mut(), store),
            cuFuncIsLoaded(null_mut(), store),
            cuModuleGetFunctionCount(null_mut(), module.0),
            cuModuleEnumerateFunctions(null_mut(), 5, module.0),
            cuOccupancyAvailableDynamicSMemPerBlock(&mut 0, store, -1, 32),
            cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut 0, store, 0, 0),
            cuOccupancyMaxPotentialBlockSize(&mut 0, &mut 0, store, None, 0, -1);
        CUDA_ERROR_INVALID_HANDLE:
            cuFuncIsLoaded(&mut CUfunctionLoadingState(0), null_mut()),
            cuModuleGetFunctionCount(&mut 0, null_mut()),
            cuModuleEnumerateFunctions(&mut null_mut(), 1, null_mut());
    }
    Ok(())
}

#[test]
fn libraries_and_kernels_check_their_questions() -> Result {
    let _context = Context::new()?;
    let library = load_library(KERNELS);
    let store = get!(|kernel| cuLibraryGetKernel(kernel, library, c"store".as_ptr()));
    let (registers, no) = (CU_FUNC_ATTRIBUTE_NUM_REGS, null_mut());
    let load = |image: *const c_char| {
        code!(cuLibraryLoadData(
            &mut null_mut(),
            image.cast(),
            null_mut(),
            no,
            0,
            null_mut(),
            no,
            0
        ))
    };
    let broken = format!("{HEADER}.entry broken( {{\0");
    refused! {
        CUDA_ERROR_INVALID_VALUE:
            load(null()),
            cuLibraryLoadFromFile(&mut null_mut(), null(), null_mut(), no, 0, null_mut(), no, 0),
            cuLibraryGetKernelCount(null_mut(), library),
            cuKernelGetAttribute(&mut 0, CUfunction_attribute(99), store, 0),
            cuKernelSetAttribute(registers, 8, store, 0),
            cuKernelGetLibrary(null_mut(), store),
            cuKernelGetName(null_mut(), store),
            cuKernelGetParamInfo(store, 2, &mut 0, &mut 0);
        CUDA_ERROR_INVALID_PTX: load(broken.as_ptr().cast());
        CUDA_ERROR_INVALID_DEVICE: cuKernelGetAttribute(&mut 0, registers, store, NO_DEVICE);
        CUDA_ERROR_INVALID_HANDLE:
            cuLibraryEnumerateKernels(&mut null_mut(), 1, null_mut()),
            cuLibraryGetModule(&mut null_mut(), null_mut());
        CUDA_ERROR_NOT_FOUND:
            cuLibraryGetGlobal(&mut 0, &mut 0, library, c"absent".as_ptr()),
            cuLibraryGetManaged(&mut 0, &mut 0, library, c"counter".as_ptr());
    }
    Ok(())
}

#[test]
fn a_question_about_memory_needs_memory_of_its_kind() -> Result {
    let _context = Context::new()?;
    let (mut device, stream) = (allocate(4), stream(CU_STREAM_DEFAULT));
    let mut value = 1_u64;
    let mut value = (&raw mut value).cast::<c_void>();
    let read_mostly = CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY;
    refused! {
        CUDA_ERROR_INVALID_VALUE:
            cuMemHostGetFlags(&mut 0, device as *mut c_void),
            cuMemRangeGetAttribute(value, 4, read_mostly, device, 4),
            cuMemDiscardAndPrefetchBatchAsync(&mut device, &mut 4, 1, &mut on_device(0), &mut 0, 1, 0, stream),
            cuMemGetAccess(&mut 0, &on_device(0), device),
            cuMemGetAllocationGranularity(&mut 0, &Default::default(), CU_MEM_ALLOC_GRANULARITY_MINIMUM),
            cuMemGetAllocationPropertiesFromHandle(&mut Default::default(), 0),
            cuMemRelease(0),
            cuPointerGetAttributes(1, &mut CUpointer_attribute(999), &mut value, device),
            cuPointerSetAttribute(value, CU_POINTER_ATTRIBUTE_IS_MANAGED, device),
            cuPointerSetAttribute(value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, value as u64);
        CUDA_ERROR_OUT_OF_MEMORY: cuMemAllocHost_v2(&mut null_mut(), 1 << 60);
    }
    Ok(())
}

#[test]
fn a_pool_has_one_type_and_its_own_device_keeps_access() -> Result {
    let _context = Context::new()?;
    let pool = get!(|pool| cuDeviceGetDefaultMemPool(pool, 0));
    let (no_type, managed) = (
        CU_MEM_ALLOCATION_TYPE_INVALID,
        CU_MEM_ALLOCATION_TYPE_MANAGED,
    );
    let denial = CUmemAccessDesc {
        location: on_device(0),
        flags: CU_MEM_ACCESS_FLAGS_PROT_NONE,
    };
    let mut value = 0_u64;
    refused! {
        CUDA_ERROR_INVALID_VALUE:
            cuMemGetDefaultMemPool(&mut null_mut(), &mut on_device(0), no_type),
            cuMemGetMemPool(&mut null_mut(), &mut on_device(0), no_type),
            cuMemSetMemPool(&mut on_device(0), managed, pool),
            cuMemPoolGetAttribute(pool, CUmemPool_attribute(999), (&raw mut value).cast()),
            cuMemPoolGetAccess(&mut CUmemAccess_flags(0), pool, &mut Default::default()),
            cuMemPoolSetAccess(pool, &denial, 1);
    }
    Ok(())
}

#[test]
fn every_form_of_copy_and_fill_stops_at_the_end_of_its_allocation() -> Result {
    let context = Context::new()?;
    let (small, stream) = (context.upload(&[7_u8; 16])?, stream(CU_STREAM_DEFAULT));
    let (end, large, host) = (small.address + 8, allocate(64), &mut [0_u8; 64]);
    let (host, own) = (host.as_mut_ptr().cast::<c_void>(), context.0);
    let rows = CUDA_MEMCPY2D {
        srcMemoryType: CU_MEMORYTYPE_DEVICE,
        srcDevice: large,
        srcPitch: 8,
        dstMemoryType: CU_MEMORYTYPE_DEVICE,
        dstDevice: end,
        dstPitch: 8,
        WidthInBytes: 1,
        Height: 2,
        ..Default::default()
    };
    let between_peers = CUDA_MEMCPY3D_PEER {
        srcMemoryType: CU_MEMORYTYPE_DEVICE,
        srcDevice: large,
        srcContext: own,
        dstMemoryType: CU_MEMORYTYPE_DEVICE,
        dstDevice: end,
        dstContext: own,
        WidthInBytes: 9,
        Height: 1,
        Depth: 1,
        ..Default::default()
    };
    let mut in_batch = CUDA_MEMCPY3D_BATCH_OP {
        srcAccessOrder: CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
        ..Default::default()
    };
    (
        in_batch.extent.width,
        in_batch.extent.height,
        in_batch.extent.depth,
    ) = (9, 1, 1);
    for (operand, address) in [(&mut in_batch.src, large), (&mut in_batch.dst, end)] {
        (operand.type_, operand.op.ptr.ptr) = (CU_MEMCPY_OPERAND_TYPE_POINTER, address);
    }
    refused! {
        CUDA_ERROR_INVALID_VALUE:
            cuMemcpyAsync(end, large, 9, stream),
            cuMemcpyDtoD_v2(end, large, 9),
            cuMemcpyDtoHAsync_v2(host, end, 9, stream),
            cuMemcpyHtoDAsync_v2(end, host, 9, stream),
            cuMemcpyPeerAsync(end, own, large, own, 9, stream),
            cuMemcpy2DUnaligned_v2(&rows),
            cuMemcpy2DAsync_v2(&rows, stream),
            cuMemcpy3DPeer(&between_peers),
            cuMemcpy3DPeerAsync(&between_peers, stream),
            cuMemcpy3DWithAttributesAsync(&mut in_batch, 0, stream),
            cuMemsetD16Async(end, 0, 5, stream),
            cuMemsetD32Async(end, 0, 3, stream),
            cuMemsetD2D16_v2(end, 8, 0, 1, 2),
            cuMemsetD2D16Async(end, 8, 0, 1, 2, stream),
            cuMemsetD2D32Async(end, 8, 0, 1, 2, stream);
    }
    assert_eq!(small.download::<u8>()?, [7; 16]);
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn what_has_been_released_cannot_be_released_again() {
        // In a shared process, another test could be given the freed address.
        isolated(&[], || {
            let _context = Context::new()?;
            let (event, reference) = (event(), get!(|reference| cuTexRefCreate(reference)));
            let pinned = get!(|address| cuMemAllocHost_v2(address, 4));
            let range = get!(|address| cuMemAddressReserve(address, 2 << 20, 0, 0, 0));
            let invalid = CUDA_ERROR_INVALID_VALUE;
            for expected in [
                [CUDA_SUCCESS; 4],
                [CUDA_ERROR_INVALID_HANDLE, invalid, invalid, invalid],
            ] {
                let codes = code!([
                    cuEventDestroy_v2(event),
                    cuTexRefDestroy(reference),
                    cuMemFreeHost(pinned),
                    cuMemAddressFree(range, 2 << 20),
                ]);
                assert_eq!(codes, expected);
            }
            Ok(())
        });
    }
}
