//! Stream-ordered allocation, and memory pools.

use crate::support::*;

const MIB: usize = 1 << 20;

fn properties(kind: CUmemAllocationType, location: CUmemLocation, limit: usize) -> CUmemPoolProps {
    CUmemPoolProps {
        allocType: kind,
        location,
        maxSize: limit,
        ..Default::default()
    }
}

/// A pool on device 0 that releases nothing unasked.
fn keeping_pool(limit: usize) -> CUmemoryPool {
    let pool = get!(|pool| cuMemPoolCreate(
        pool,
        &properties(CU_MEM_ALLOCATION_TYPE_PINNED, on_device(0), limit)
    ));
    ok!(set(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64::MAX));
    pool
}

fn set(pool: CUmemoryPool, attribute: CUmemPool_attribute, mut value: u64) -> CUresult {
    code!(cuMemPoolSetAttribute(
        pool,
        attribute,
        (&raw mut value).cast()
    ))
}

/// An `int` fills the low half.
fn read(pool: CUmemoryPool, attribute: CUmemPool_attribute) -> usize {
    get!(|value| cuMemPoolGetAttribute(pool, attribute, <*mut usize>::cast(value)))
}

fn take(pool: CUmemoryPool, size: usize, stream: CUstream) -> CUdeviceptr {
    get!(|address| cuMemAllocFromPoolAsync(address, size, pool, stream))
}

#[test]
fn memory_comes_from_the_current_pool_and_outlives_its_context() {
    isolated(&[], || {
        let context = Context::new()?;
        let default = get!(|pool| cuDeviceGetDefaultMemPool(pool, 0));
        let pinned = CU_MEM_ALLOCATION_TYPE_PINNED;
        assert_eq!(
            get!(|pool| cuMemGetDefaultMemPool(pool, &mut on_device(0), pinned)),
            default
        );
        gives!(cuMemPoolDestroy(default), CUDA_ERROR_INVALID_VALUE);
        let own = keeping_pool(0);
        ok!(cuDeviceSetMemPool(0, own));
        assert_eq!(
            get!(|pool| cuMemGetMemPool(pool, &mut on_device(0), pinned)),
            own
        );
        let address = get!(|address| cuMemAllocAsync(address, 4, null_mut()));
        assert_eq!(
            pointer_attribute::<CUmemoryPool>(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, address + 3),
            own
        );
        ok!(store(address, 8));

        ok!(cuMemPoolDestroy(own));
        assert_eq!(get!(|pool| cuDeviceGetMemPool(pool, 0)), default);
        drop(context);
        let _context = Context::new()?;
        assert_eq!(read_u32(address), 8);
        code!(cuMemFree_v2(address)).check()
    });
}

#[test]
fn a_free_does_not_wait_and_no_other_stream_gets_the_memory_early() {
    isolated(&[], || {
        let _context = Context::new()?;
        let (pool, result) = (keeping_pool(0), allocate(8));
        let [slow, fast] = [CU_STREAM_NON_BLOCKING; 2].map(stream);
        let (pooled, plain) = (take(pool, MIB, slow), allocate(MIB));
        for (offset, address) in [(0, pooled), (4, plain)] {
            ok!(cuMemsetD32Async(address, 1, 1, slow));
            ok!(cuStreamSynchronize(slow));
            let gate = gate(slow);
            ok!(cuMemcpyDtoDAsync_v2(result + offset, address, 4, slow));
            ok!(cuMemFreeAsync(address, slow));
            ok!(cuMemsetD32Async(take(pool, MIB, fast), 2, 1, fast));
            ok!(cuStreamSynchronize(fast));
            drop(gate);
            ok!(cuStreamSynchronize(slow));
            assert_eq!(read_u32(result + offset), 1);
        }
        Ok(())
    });
}

#[test]
fn a_pool_counts_its_memory_and_keeps_it_up_to_its_threshold() {
    isolated(&[], || {
        let context = Context::new()?;
        let pool = keeping_pool(0);
        let reserved = || read(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
        let addresses = [(); 2].map(|()| take(pool, 64 * MIB, null_mut()));
        assert_eq!(read(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT), 128 * MIB);
        for address in addresses {
            ok!(cuMemFreeAsync(address, null_mut()));
        }
        context.synchronize()?;
        assert_eq!(read(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT), 0);
        assert_eq!(read(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH), 128 * MIB);
        assert!(reserved() >= 128 * MIB);
        gives!(
            set(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, 1),
            CUDA_ERROR_INVALID_VALUE
        );
        ok!(set(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, 0));
        assert_eq!(read(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH), 0);

        ok!(cuMemPoolTrimTo(pool, 50 * MIB));
        assert!((50 * MIB..128 * MIB).contains(&reserved()));
        ok!(set(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 0));
        ok!(cuStreamSynchronize(null_mut()));
        assert_eq!(reserved(), 0);
        assert!(read(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH) >= 128 * MIB);
        Ok(())
    });
}

#[test]
fn a_full_pool_refuses_until_something_is_freed() -> Result {
    let _context = Context::new()?;
    let (pool, result) = (keeping_pool(64 * MIB), allocate(4));
    let [slow, fast] = [CU_STREAM_NON_BLOCKING; 2].map(stream);
    let first = take(pool, 64 * MIB, slow);
    gives!(
        cuMemAllocFromPoolAsync(&mut 0, 64 * MIB, pool, fast),
        CUDA_ERROR_OUT_OF_MEMORY
    );
    ok!(cuMemsetD32Async(first, 1, 1, slow));
    delay(slow);
    ok!(cuMemcpyDtoDAsync_v2(result, first, 4, slow));
    ok!(cuMemFreeAsync(first, slow));

    let second = take(pool, 64 * MIB, fast);
    ok!(cuMemsetD32Async(second, 2, 1, fast));
    ok!(cuMemFreeAsync(second, fast));
    // The limit is on what the program asks for, however the pool was used before.
    for address in [60, 4].map(|size| take(pool, size * MIB, fast)) {
        ok!(cuMemFreeAsync(address, fast));
    }
    ok!(cuCtxSynchronize());
    assert_eq!(read_u32(result), 1);
    code!(cuMemPoolDestroy(pool)).check()
}

#[test]
fn host_and_managed_pools_serve_both_sides() -> Result {
    let _context = Context::new()?;
    for (kind, place) in [
        (CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_LOCATION_TYPE_HOST),
        (CU_MEM_ALLOCATION_TYPE_MANAGED, CU_MEM_LOCATION_TYPE_NONE),
    ] {
        let pool = get!(|pool| cuMemPoolCreate(pool, &properties(kind, location(place, 0), 0)));
        assert_eq!(read(pool, CU_MEMPOOL_ATTR_ALLOCATION_TYPE), kind.0 as usize);
        gives!(cuDeviceSetMemPool(0, pool), CUDA_ERROR_INVALID_VALUE);
        ok!(cuMemSetMemPool(&mut location(place, 0), kind, pool));
        assert_eq!(
            get!(|pool| cuMemGetMemPool(pool, &mut location(place, 0), kind)),
            pool
        );
        let grant = CUmemAccessDesc {
            location: on_device(0),
            flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        };
        ok!(cuMemPoolSetAccess(pool, &grant, 1));
        let address = take(pool, 4, null_mut());
        ok!(store(address, 3));
        assert_eq!(code!((address as *const u32).read()), 3);
        ok!(cuMemFreeAsync(address, null_mut()));
        ok!(cuMemPoolDestroy(pool));
    }
    Ok(())
}

#[test]
fn bad_properties_and_impossible_sizes_are_refused() -> Result {
    let _context = Context::new()?;
    for bad in [
        properties(CU_MEM_ALLOCATION_TYPE_INVALID, on_device(0), 0),
        properties(CU_MEM_ALLOCATION_TYPE_MANAGED, on_device(0), MIB),
        properties(
            CU_MEM_ALLOCATION_TYPE_PINNED,
            location(CU_MEM_LOCATION_TYPE_NONE, 0),
            0,
        ),
        properties(
            CU_MEM_ALLOCATION_TYPE_PINNED,
            location(CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT, 0),
            0,
        ),
    ] {
        gives!(
            cuMemPoolCreate(&mut null_mut(), &bad),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    let pool = keeping_pool(0);
    gives!(
        cuMemAllocFromPoolAsync(&mut 0, usize::MAX, pool, null_mut()),
        CUDA_ERROR_OUT_OF_MEMORY
    );
    assert_eq!(read(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH), 0);
    assert_eq!(read(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC), 1);
    ok!(set(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC, 0));
    assert_eq!(read(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC), 0);
    gives!(
        set(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn a_stream_has_its_block_again_at_once_and_frees_it_only_once() -> Result {
        let _context = Context::new()?;
        let (pool, stream) = (keeping_pool(0), stream(CU_STREAM_DEFAULT));
        let address = take(pool, 1000, stream);
        delay(stream);
        gives!(
            cuMemFreeAsync(address + 4, stream),
            CUDA_ERROR_INVALID_VALUE
        );
        ok!(cuMemFreeAsync(address, stream));
        gives!(cuMemFreeAsync(address, stream), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(take(pool, 900, stream), address);
        gives!(
            cuMemsetD8Async(address, 0, 901, stream),
            CUDA_ERROR_INVALID_VALUE
        );
        ok!(cuMemPoolDestroy(pool));
        gives!(cuMemPoolTrimTo(pool, 0), CUDA_ERROR_INVALID_VALUE);
        Ok(())
    }

    #[test]
    fn free_blocks_give_way_to_other_allocations_and_go_with_their_pool() {
        on_two_devices(|_| {
            let (pool, before) = (keeping_pool(0), free_memory());
            let most = before / 4 * 3;
            ok!(cuMemFreeAsync(take(pool, most, null_mut()), null_mut()));
            ok!(cuMemFreeAsync(allocate(most), null_mut()));
            let last = take(pool, most, null_mut());
            ok!(cuMemPoolDestroy(pool));
            ok!(cuMemFreeAsync(last, null_mut()));
            ok!(cuCtxSynchronize());
            assert_eq!(free_memory(), before);
        });
    }

    #[test]
    fn another_device_can_be_given_access() {
        on_two_devices(|[_, second]| {
            let pool = keeping_pool(0);
            let access =
                |device| get!(|flags| cuMemPoolGetAccess(flags, pool, &mut on_device(device)));
            assert_eq!(
                [access(0), access(1)],
                [
                    CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
                    CU_MEM_ACCESS_FLAGS_PROT_NONE
                ]
            );
            let address = take(pool, 4, null_mut());
            let grant = CUmemAccessDesc {
                location: on_device(1),
                flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            };
            ok!(cuMemPoolSetAccess(pool, &grant, 1));
            assert_eq!(access(1), grant.flags);
            ok!(within(second, || store(address, 4)));
            assert_eq!(read_u32(address), 4);
        });
    }
}
