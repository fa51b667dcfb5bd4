//! Pools that are shared through a file descriptor.
#![cfg(target_os = "linux")]

use crate::ipc::elsewhere;
use crate::support::*;

const DESCRIPTOR: CUmemAllocationHandleType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
const INVALID: CUresult = CUDA_ERROR_INVALID_VALUE;

fn create(handle_types: CUmemAllocationHandleType) -> CUmemoryPool {
    let properties = CUmemPoolProps {
        allocType: CU_MEM_ALLOCATION_TYPE_PINNED,
        handleTypes: handle_types,
        location: on_device(0),
        ..Default::default()
    };
    get!(|pool| cuMemPoolCreate(pool, &properties))
}

fn export(pool: CUmemoryPool) -> i32 {
    get!(|out| cuMemPoolExportToShareableHandle(<*mut i32>::cast(out), pool, DESCRIPTOR, 0))
}

fn take(pool: CUmemoryPool) -> CUdeviceptr {
    get!(|address| cuMemAllocFromPoolAsync(address, 12, pool, null_mut()))
}

#[test]
fn another_process_imports_a_pool_and_uses_its_memory() -> Result {
    let _context = Context::new()?;
    let types = attribute(CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES);
    assert_ne!(types.cast_unsigned() & DESCRIPTOR.0, 0);
    let pool = create(DESCRIPTOR);
    let (descriptor, address) = (export(pool), take(pool));
    let allowed: u32 = pointer_attribute(CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES, address);
    assert_eq!(allowed, DESCRIPTOR.0);
    ok!(store(address, 5));
    let data: CUmemPoolPtrExportData = get!(|data| cuMemPoolExportPointer(data, address));
    // The copy is inherited, as it lacks close-on-exec.
    let mut inherited = [0; 64];
    inherited[0] = code!(libc::fcntl(descriptor, libc::F_DUPFD, 0))
        .try_into()
        .unwrap();

    elsewhere(
        [inherited, data.reserved.map(|byte| byte as _)],
        |[inherited, data]| {
            let descriptor = inherited[0] as *mut c_void;
            let pool =
                get!(|pool| cuMemPoolImportFromShareableHandle(pool, descriptor, DESCRIPTOR, 0));
            let mut data = CUmemPoolPtrExportData {
                reserved: data.map(|byte| byte as _),
            };
            let address = get!(|address| cuMemPoolImportPointer(address, pool, &mut data));
            ok!(store(address + 4, read_u32(address) + 1));
            ok!(cuMemFreeAsync(address, null_mut()));

            let address = get!(|address| cuMemPoolImportPointer(address, pool, &mut data));
            ok!(store(address + 8, read_u32(address + 4) * 7));
            gives!(cuIpcCloseMemHandle(address), INVALID);
            ok!(cuMemFree_v2(address));
            gives!(cuMemFree_v2(address), INVALID);

            gives!(
                cuMemAllocFromPoolAsync(&mut 0, 4, pool, null_mut()),
                INVALID
            );
            gives!(cuDeviceSetMemPool(0, pool), INVALID);
            data.reserved = [0; 64];
            gives!(cuMemPoolImportPointer(&mut 0, pool, &mut data), INVALID);
            ok!(cuMemPoolDestroy(pool));
        },
    );
    assert_eq!(
        [0, 4, 8].map(|offset| read_u32(address + offset)),
        [5, 6, 42]
    );
    Ok(())
}

#[test]
fn only_a_pool_that_was_created_for_it_is_shared() -> Result {
    let _context = Context::new()?;
    let (private, shared) = (create(CU_MEM_HANDLE_TYPE_NONE), create(DESCRIPTOR));
    let (mut descriptor, mut data) = (0_i32, CUmemPoolPtrExportData::default());
    let out = (&raw mut descriptor).cast();
    gives!(
        cuMemPoolExportToShareableHandle(out, private, DESCRIPTOR, 0),
        INVALID
    );
    gives!(
        cuMemPoolExportToShareableHandle(out, shared, DESCRIPTOR, 1),
        INVALID
    );
    for address in [take(private), allocate(4)] {
        gives!(cuMemPoolExportPointer(&mut data, address), INVALID);
    }
    gives!(cuMemPoolImportPointer(&mut 0, private, &mut data), INVALID);

    let file = std::fs::File::open(std::env::current_exe().unwrap()).unwrap();
    let other = std::os::fd::AsRawFd::as_raw_fd(&file) as *mut c_void;
    gives!(
        cuMemPoolImportFromShareableHandle(&mut null_mut(), other, DESCRIPTOR, 0),
        INVALID
    );
    Ok(())
}
