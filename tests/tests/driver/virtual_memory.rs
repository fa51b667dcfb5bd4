//! Reserving addresses, mapping memory there, and the rights to it.

use crate::support::*;

const READ: CUmemAccess_flags = CU_MEM_ACCESS_FLAGS_PROT_READ;
const READ_WRITE: CUmemAccess_flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;

fn properties() -> CUmemAllocationProp {
    CUmemAllocationProp {
        type_: CU_MEM_ALLOCATION_TYPE_PINNED,
        location: on_device(0),
        ..Default::default()
    }
}

fn unit() -> usize {
    get!(|size| cuMemGetAllocationGranularity(
        size,
        &properties(),
        CU_MEM_ALLOC_GRANULARITY_MINIMUM
    ))
}

fn reserve(units: usize) -> CUdeviceptr {
    get!(|address| cuMemAddressReserve(address, units * unit(), 0, 0, 0))
}

fn create(units: usize) -> CUmemGenericAllocationHandle {
    get!(|handle| cuMemCreate(handle, units * unit(), &properties(), 0))
}

fn allow(
    address: CUdeviceptr,
    units: usize,
    device: CUdevice,
    flags: CUmemAccess_flags,
) -> CUresult {
    let grant = CUmemAccessDesc {
        location: on_device(device),
        flags,
    };
    code!(cuMemSetAccess(address, units * unit(), &grant, 1))
}

/// Gives each of the first `units` its own memory, which goes when it is unmapped.
fn back(address: CUdeviceptr, units: usize, flags: CUmemAccess_flags) {
    for index in 0..units {
        let handle = create(1);
        ok!(cuMemMap(
            address + (index * unit()) as u64,
            unit(),
            0,
            handle,
            0
        ));
        ok!(cuMemRelease(handle));
    }
    ok!(allow(address, units, 0, flags));
}

#[test]
fn copies_fills_and_kernels_cross_from_one_mapping_to_the_next() -> Result {
    let context = Context::new()?;
    let start = reserve(3);
    back(start, 2, READ_WRITE);
    let seam = start + unit() as u64;
    let around_seam = || {
        let mut values = [0_u32; 4];
        ok!(cuMemcpyDtoH_v2(values.as_mut_ptr().cast(), seam - 8, 16));
        values
    };
    ok!(cuMemsetD32_v2(seam - 8, 5, 4));
    ok!(cuMemcpyHtoD_v2(seam - 4, [1_u32, 2].as_ptr().cast(), 8));
    assert_eq!(around_seam(), [5, 1, 2, 5]);
    ok!(cuMemsetD2D32_v2(seam - 8, 8, 7, 1, 2));
    assert_eq!(around_seam(), [7, 1, 7, 5]);

    // The compiler may merge these stores into one that straddles the seam.
    let module = context.load(format!(
        "{HEADER}.visible .entry pair(.param .u64 to) {{ .reg .u64 %to; ld.param.u64 %to, [to];
         st.global.u32 [%to], 8; st.global.u32 [%to+4], 9; ret; }}"
    ))?;
    module
        .function("pair")?
        .launch(Shape::linear(1, 1), &[&(seam - 4)])?;
    assert_eq!(around_seam(), [7, 8, 9, 5]);

    gives!(cuMemsetD8_v2(seam, 0, unit() + 1), CUDA_ERROR_INVALID_VALUE);
    gives!(
        cuMemcpy(seam, seam + unit() as u64, 4),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuMemUnmap(start, 2 * unit()));
    code!(cuMemAddressFree(start, 3 * unit())).check()
}

#[test]
fn memory_keeps_its_contents_at_every_address_and_beyond_its_context() -> Result {
    let context = Context::new()?;
    let (handle, addresses) = (create(1), [reserve(1), reserve(1)]);
    let map = |address| {
        ok!(cuMemMap(address, unit(), 0, handle, 0));
        assert_eq!(
            get!(|flags| cuMemGetAccess(flags, &on_device(0), address)),
            0
        );
        ok!(allow(address, 1, 0, READ_WRITE));
    };
    addresses.into_iter().for_each(map);
    ok!(store(addresses[0] + 16, 6));
    assert_eq!(read_u32(addresses[1] + 16), 6);

    drop(context);
    let _context = Context::new()?;
    for address in addresses {
        ok!(cuMemUnmap(address, unit()));
    }
    map(addresses[1]);
    assert_eq!(read_u32(addresses[1] + 16), 6);
    Ok(())
}

#[test]
fn a_mapping_gives_back_its_handle_even_after_a_release() -> Result {
    let _context = Context::new()?;
    let (handle, address) = (create(1), reserve(2) + unit() as u64);
    ok!(cuMemMap(address, unit(), 0, handle, 0));
    ok!(cuMemRelease(handle));
    assert_eq!(
        get!(|out| cuMemRetainAllocationHandle(out, (address + 9) as *mut c_void)),
        handle
    );
    assert_eq!(
        pointer_attribute::<u64>(CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, address + 9),
        address
    );
    gives!(cuMemFree_v2(address), CUDA_ERROR_INVALID_VALUE);
    ok!(cuMemUnmap(address, unit()));
    let found: CUmemAllocationProp =
        get!(|out| cuMemGetAllocationPropertiesFromHandle(out, handle));
    assert_eq!(
        (found.type_, found.location.type_),
        (CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_LOCATION_TYPE_DEVICE)
    );
    gives!(
        cuMemRetainAllocationHandle(&mut 0, address as *mut c_void),
        CUDA_ERROR_INVALID_VALUE
    );
    code!(cuMemRelease(handle)).check()
}

#[test]
fn a_reservation_has_the_alignment_that_was_asked_for() -> Result {
    let _context = Context::new()?;
    let address = get!(|address| cuMemAddressReserve(address, unit(), 1 << 30, 0, 0));
    assert_eq!(address % (1 << 30), 0);
    back(address, 1, READ_WRITE);
    ok!(store(address + unit() as u64 - 4, 1));
    gives!(
        cuMemAddressReserve(&mut 0, unit(), 3, 0, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemAddressReserve(&mut 0, 100, 0, 0, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemAddressReserve(&mut 0, 1 << 62, 0, 0, 0),
        CUDA_ERROR_OUT_OF_MEMORY
    );
    Ok(())
}

#[test]
fn ranges_must_be_whole_reserved_and_unmapped() -> Result {
    let _context = Context::new()?;
    let (handle, start, unit) = (create(2), reserve(4), unit());
    let at = |units: usize| start + (units * unit) as u64;
    gives!(
        cuMemCreate(&mut 0, unit + 1, &properties(), 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemCreate(&mut 0, 1 << 50, &properties(), 0),
        CUDA_ERROR_OUT_OF_MEMORY
    );
    for (address, size) in [
        (start + 512, unit),
        (start, 3 * unit),
        (at(3), 2 * unit),
        (start, 0),
    ] {
        gives!(
            cuMemMap(address, size, 0, handle, 0),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    ok!(cuMemMap(at(1), 2 * unit, 0, handle, 0));
    for address in [at(0), at(2)] {
        gives!(
            cuMemMap(address, 2 * unit, 0, handle, 0),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    gives!(allow(start, 3, 0, READ_WRITE), CUDA_ERROR_INVALID_VALUE);
    gives!(allow(at(1), 2, 99, READ_WRITE), CUDA_ERROR_INVALID_DEVICE);
    gives!(cuMemUnmap(at(1), unit), CUDA_ERROR_INVALID_VALUE);
    ok!(cuMemUnmap(at(1), 2 * unit));
    gives!(cuMemAddressFree(start, unit), CUDA_ERROR_INVALID_VALUE);
    ok!(cuMemAddressFree(start, 4 * unit));
    code!(cuMemRelease(handle)).check()
}

#[test]
fn read_only_memory_refuses_a_fill_and_faults_a_store() {
    isolated(&[], || {
        let (_context, address) = (Context::new()?, reserve(1));
        back(address, 1, READ_WRITE);
        delay(null_mut());
        ok!(cuMemsetD32_v2(address, 4, 1));
        ok!(allow(address, 1, 0, READ));
        assert_eq!(
            pointer_attribute::<u32>(CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, address),
            CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ.0
        );
        assert_eq!(read_u32(address), 4);
        gives!(cuMemsetD32_v2(address, 5, 1), CUDA_ERROR_INVALID_VALUE);
        expect_illegal_access();
        gives!(store(address, 5), CUDA_ERROR_ILLEGAL_ADDRESS);
        Ok(())
    });
}

mod zluda {
    use super::*;

    #[test]
    fn a_graph_meets_the_mappings_and_rights_of_its_launch() -> Result {
        let _context = Context::new()?;
        let (start, whole, stream) = (reserve(2), create(2), stream(CU_STREAM_DEFAULT));
        let (seam, copied) = (start + unit() as u64, allocate(8));
        ok!(cuMemMap(start, 2 * unit(), 0, whole, 0));
        ok!(cuMemRelease(whole));
        ok!(cuStreamBeginCapture_v2(
            stream,
            CU_STREAM_CAPTURE_MODE_RELAXED
        ));
        ok!(cuMemsetD32Async(seam - 4, 5, 2, stream));
        ok!(cuMemcpyDtoDAsync_v2(copied, seam - 4, 8, stream));
        let graph = get!(|graph| cuStreamEndCapture(stream, graph));
        let executable = get!(|out| cuGraphInstantiateWithFlags(out, graph, 0));
        gives!(cuGraphLaunch(executable, stream), CUDA_ERROR_INVALID_VALUE);

        ok!(cuMemUnmap(start, 2 * unit()));
        back(start, 1, READ_WRITE);
        gives!(cuGraphLaunch(executable, stream), CUDA_ERROR_INVALID_VALUE);
        back(seam, 1, READ_WRITE);
        ok!(cuGraphLaunch(executable, stream));
        assert_eq!([copied, copied + 4].map(read_u32), [5, 5]);

        ok!(allow(seam, 1, 0, READ));
        gives!(cuGraphLaunch(executable, stream), CUDA_ERROR_INVALID_VALUE);
        Ok(())
    }

    #[test]
    fn each_device_needs_its_own_right() {
        on_two_devices(|[_, second]| {
            let (before, shared) = (free_memory(), reserve(2));
            back(shared, 2, READ_WRITE);
            assert_eq!(free_memory(), before - 2 * unit());
            ok!(allow(shared, 1, 1, READ_WRITE));
            ok!(within(second, || store(shared, 3)));
            assert_eq!(read_u32(shared), 3);
            gives!(
                cuMemAddressFree(shared, 2 * unit()),
                CUDA_ERROR_INVALID_VALUE
            );
            ok!(cuMemUnmap(shared, unit()));
            assert_eq!(free_memory(), before - unit());
            expect_illegal_access();
            gives!(
                within(second, || store(shared + unit() as u64, 3)),
                CUDA_ERROR_ILLEGAL_ADDRESS
            );
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn another_process_maps_what_was_created_for_sharing() -> Result {
    const DESCRIPTOR: CUmemAllocationHandleType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    let map = |handle| {
        let address = reserve(2);
        ok!(cuMemMap(address, 2 * unit(), 0, handle, 0));
        ok!(allow(address, 2, 0, READ_WRITE));
        address + 2 * unit() as u64 - 4
    };
    let _context = Context::new()?;
    assert_eq!(
        attribute(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED),
        1
    );
    let mut shareable = properties();
    shareable.requestedHandleTypes = DESCRIPTOR;
    let handle = get!(|handle| cuMemCreate(handle, 2 * unit(), &shareable, 0));
    let given: CUmemAllocationProp = get!(|it| cuMemGetAllocationPropertiesFromHandle(it, handle));
    assert_eq!(given.requestedHandleTypes, DESCRIPTOR);
    let last_word = map(handle);
    let allowed: u32 = pointer_attribute(CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES, last_word);
    assert_eq!(allowed, DESCRIPTOR.0);
    ok!(store(last_word, 6));

    let mut descriptor = 0_i32;
    let out = (&raw mut descriptor).cast();
    gives!(
        cuMemExportToShareableHandle(out, create(1), DESCRIPTOR, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuMemExportToShareableHandle(out, handle, DESCRIPTOR, 0));
    // The copy is inherited, as it lacks close-on-exec.
    let mut inherited = [0; 64];
    inherited[0] = code!(libc::fcntl(descriptor, libc::F_DUPFD, 0))
        .try_into()
        .unwrap();

    crate::ipc::elsewhere([inherited], |[inherited]| {
        let descriptor = inherited[0] as *mut c_void;
        let handle = get!(|handle| cuMemImportFromShareableHandle(handle, descriptor, DESCRIPTOR));
        assert_eq!(code!(libc::close(inherited[0].into())), 0);
        let last_word = map(handle);
        ok!(store(last_word, read_u32(last_word) * 7));
        gives!(
            cuMemImportFromShareableHandle(&mut 0, 9999 as _, DESCRIPTOR),
            CUDA_ERROR_INVALID_VALUE
        );
    });
    assert_eq!(read_u32(last_word), 42);
    Ok(())
}
