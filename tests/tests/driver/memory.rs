//! Allocating, registering and freeing.

use crate::support::*;

#[test]
fn an_allocation_is_aligned_and_knows_its_range() -> Result {
    let _context = Context::new()?;
    let address = get!(|address| cuMemAlloc_v2(address, 1000));
    assert_eq!(address % 256, 0);
    let mut size = 0;
    let start = get!(|start| cuMemGetAddressRange_v2(start, &mut size, address + 999));
    assert_eq!((start, size), (address, 1000));
    gives!(
        cuMemGetAddressRange_v2(&mut 0, &mut 0, 64),
        CUDA_ERROR_NOT_FOUND
    );
    Ok(())
}

#[test]
fn impossible_sizes_leave_the_context_usable() -> Result {
    let context = Context::new()?;
    gives!(cuMemAlloc_v2(&mut 0, 0), CUDA_ERROR_INVALID_VALUE);
    gives!(cuMemAlloc_v2(null_mut(), 4), CUDA_ERROR_INVALID_VALUE);
    let total = get!(|total| cuMemGetInfo_v2(&mut 0, total));
    assert!(get!(|free| cuMemGetInfo_v2(free, &mut 0)) <= total);
    gives!(cuMemAlloc_v2(&mut 0, total + 1), CUDA_ERROR_OUT_OF_MEMORY);
    gives!(cuMemAlloc_v2(&mut 0, usize::MAX), CUDA_ERROR_OUT_OF_MEMORY);
    assert_eq!(context.upload(&[5_u8])?.download::<u8>()?, [5]);
    Ok(())
}

#[test]
fn only_the_start_of_a_live_allocation_of_the_right_kind_can_be_freed() {
    // In a shared process, another test could be given the freed address.
    isolated(&[], || {
        let _context = Context::new()?;
        let device = get!(|address| cuMemAlloc_v2(address, 64));
        let pinned = get!(|address| cuMemAllocHost_v2(address, 64));
        gives!(cuMemFree_v2(device + 4), CUDA_ERROR_INVALID_VALUE);
        gives!(cuMemFreeHost(device as _), CUDA_ERROR_INVALID_VALUE);
        ok!(cuMemFree_v2(device));
        gives!(cuMemFree_v2(device), CUDA_ERROR_INVALID_VALUE);
        ok!(cuMemFreeHost(pinned));
        gives!(cuMemFreeHost(pinned), CUDA_ERROR_INVALID_VALUE);
        ok!(cuMemFree_v2(0));
        Ok(())
    });
}

#[test]
fn a_pitch_holds_its_row() -> Result {
    let _context = Context::new()?;
    let mut pitch = 0;
    let address = get!(|address| cuMemAllocPitch_v2(address, &mut pitch, 300, 5, 4));
    let alignment = attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) as usize;
    assert!(pitch >= 300 && pitch % alignment == 0);
    ok!(cuMemsetD8_v2(address, 0, pitch * 5));
    gives!(
        cuMemAllocPitch_v2(&mut 0, &mut 0, 300, 5, 3),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

/// Has a kernel write to `device`, and looks for the value at `host`.
fn assert_same_memory(context: &Context, host: *mut c_void, device: CUdeviceptr) -> Result {
    let store = kernels(context)?.function("store")?;
    store.launch(Shape::linear(1, 1), &[&77_u32, &device])?;
    context.synchronize()?;
    assert_eq!(code!(host.cast::<u32>().read()), 77);
    Ok(())
}

#[test]
fn kernels_reach_pinned_memory() -> Result {
    let context = Context::new()?;
    let flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    let host = get!(|address| cuMemHostAlloc(address, 64, flags)).wrapping_byte_add(8);
    assert_eq!(get!(|flags| cuMemHostGetFlags(flags, host)), flags);
    gives!(
        cuMemHostAlloc(&mut null_mut(), 64, 0x100),
        CUDA_ERROR_INVALID_VALUE
    );
    let device = get!(|address| cuMemHostGetDevicePointer_v2(address, host, 0));
    assert_same_memory(&context, host, device)
}

#[test]
fn kernels_reach_managed_memory() -> Result {
    let context = Context::new()?;
    gives!(cuMemAllocManaged(&mut 0, 64, 0), CUDA_ERROR_INVALID_VALUE);
    let address = get!(|address| cuMemAllocManaged(address, 64, CU_MEM_ATTACH_GLOBAL.0));
    assert_same_memory(&context, address as _, address)?;
    ok!(cuMemFree_v2(address));
    Ok(())
}

#[test]
fn kernels_reach_host_memory_while_it_is_registered() -> Result {
    let mut memory = vec![0_u32; 4096];
    let context = Context::new()?;
    let start = memory.as_mut_ptr().cast::<c_void>();
    let inside = start.wrapping_byte_add(8192);
    gives!(
        cuMemHostGetDevicePointer_v2(&mut 0, inside, 0),
        CUDA_ERROR_INVALID_VALUE
    );

    ok!(cuMemHostRegister_v2(
        start,
        16384,
        CU_MEMHOSTREGISTER_DEVICEMAP
    ));
    gives!(
        cuMemHostRegister_v2(inside, 16, 0),
        CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
    );
    let device = get!(|address| cuMemHostGetDevicePointer_v2(address, inside, 0));
    assert_same_memory(&context, inside, device)?;
    ok!(cuMemsetD32_v2(device, 78, 1));
    assert_eq!(read_u32(device), 78);

    ok!(cuMemHostUnregister(start));
    gives!(
        cuMemHostUnregister(start),
        CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED
    );
    Ok(())
}

#[test]
fn a_16_bit_atomic_reaches_the_end_of_any_allocation() -> Result {
    const PTX: &str = ".version 8.0 .target sm_80 .address_size 64
        .entry add_one(.param .u64 to) {
            .reg .b64 at; .reg .b16 one;
            ld.param.u64 at, [to];
            mov.b16 one, 0x3c00;
            red.add.noftz.f16 [at+4], one;
            ret;
        }";
    const HALF_THREE: u16 = 0x4200;
    let context = Context::new()?;
    let module = context.load(PTX)?;
    for address in [
        get!(|address| cuMemAlloc_v2(address, 6)),
        get!(|address| cuMemAllocAsync(address, 6, null_mut())),
        get!(|address| cuMemAllocManaged(address, 6, CU_MEM_ATTACH_GLOBAL.0)),
        get!(|address| cuMemAllocHost_v2(address, 6)) as CUdeviceptr,
    ] {
        ok!(cuMemsetD16_v2(address, 0, 3));
        module
            .function("add_one")?
            .launch(Shape::linear(1, 3), &[&address])?;
        let mut halves = [1_u16; 3];
        ok!(cuMemcpy(halves.as_mut_ptr() as _, address, 6));
        assert_eq!(halves, [0, 0, HALF_THREE]);
    }
    Ok(())
}
