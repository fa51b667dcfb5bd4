//! Advice about managed memory, prefetching, and attachment to streams.

use crate::support::*;

const PAGE: usize = 4096;

fn managed(pages: usize) -> CUdeviceptr {
    get!(|address| cuMemAllocManaged(address, pages * PAGE, CU_MEM_ATTACH_GLOBAL.0))
}

fn query(attribute: CUmem_range_attribute, address: CUdeviceptr, size: usize) -> i32 {
    get!(|out| cuMemRangeGetAttribute(<*mut i32>::cast(out), 4, attribute, address, size))
}

#[test]
fn hints_are_for_managed_memory_and_real_devices() -> Result {
    let context = Context::new()?;
    let managed = get!(|address| cuMemAllocManaged(address, 64, CU_MEM_ATTACH_GLOBAL.0));
    let device = context.upload(&[0_u8; 64])?.address;
    let (stream, advice) = (null_mut(), CU_MEM_ADVISE_SET_PREFERRED_LOCATION);
    ok!(cuMemPrefetchAsync(managed, 64, CU_DEVICE_CPU, stream));
    ok!(cuMemAdvise(managed, 64, advice, 0));
    gives!(
        cuMemPrefetchAsync(device, 64, 0, stream),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuMemAdvise(managed, 64, advice, 99),
        CUDA_ERROR_INVALID_DEVICE
    );
    Ok(())
}

#[test]
fn advice_covers_whole_pages_and_is_reported_if_all_have_it() -> Result {
    let _context = Context::new()?;
    let first = managed(3);
    let second = first + PAGE as u64;
    let read_mostly = |address, size| query(CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, address, size);
    ok!(cuMemAdvise(
        second - 1,
        2,
        CU_MEM_ADVISE_SET_READ_MOSTLY,
        99
    ));
    assert_eq!(
        [
            read_mostly(first, 2 * PAGE),
            read_mostly(first, 2 * PAGE + 1)
        ],
        [1, 0]
    );
    ok!(cuMemAdvise(first, 1, CU_MEM_ADVISE_UNSET_READ_MOSTLY, 0));
    assert_eq!(
        [read_mostly(second - 1, 1), read_mostly(second, PAGE)],
        [0, 1]
    );

    let preferred = |address, size| query(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, address, size);
    ok!(cuMemAdvise_v2(
        first,
        PAGE,
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
        on_device(0)
    ));
    ok!(cuMemAdvise(
        second,
        PAGE,
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
        CU_DEVICE_CPU
    ));
    assert_eq!(
        [
            preferred(first, PAGE),
            preferred(second, PAGE),
            preferred(first, 2 * PAGE)
        ],
        [0, CU_DEVICE_CPU, CU_DEVICE_INVALID]
    );
    assert_eq!(
        query(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE, second, 1),
        CU_MEM_LOCATION_TYPE_HOST.0 as i32
    );
    ok!(cuMemAdvise(
        second,
        PAGE,
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
        0
    ));
    assert_eq!(preferred(first, 2 * PAGE), 0);
    ok!(cuMemAdvise(
        first,
        PAGE,
        CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION,
        0
    ));
    assert_eq!(preferred(first, PAGE), CU_DEVICE_INVALID);
    Ok(())
}

#[test]
fn a_list_of_devices_is_padded_and_sizes_are_checked() -> Result {
    let _context = Context::new()?;
    let address = managed(1);
    ok!(cuMemAdvise(address, PAGE, CU_MEM_ADVISE_SET_ACCESSED_BY, 0));
    let (mut devices, mut read_mostly) = ([7_i32; 3], 7_i32);
    let mut outs = [(&raw mut devices).cast(), (&raw mut read_mostly).cast()];
    let mut attributes = [
        CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY,
        CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY,
    ];
    let mut ask = |mut sizes: [usize; 2]| {
        code!(cuMemRangeGetAttributes(
            outs.as_mut_ptr(),
            sizes.as_mut_ptr(),
            attributes.as_mut_ptr(),
            2,
            address,
            PAGE
        ))
    };
    ok!(ask([12, 4]));
    assert_eq!(
        (devices, read_mostly),
        ([0, CU_DEVICE_INVALID, CU_DEVICE_INVALID], 0)
    );
    gives!(ask([10, 4]), CUDA_ERROR_INVALID_VALUE);
    gives!(ask([12, 2]), CUDA_ERROR_INVALID_VALUE);
    ok!(cuMemAdvise(
        address,
        PAGE,
        CU_MEM_ADVISE_UNSET_ACCESSED_BY,
        0
    ));
    assert_eq!(
        query(CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, address, PAGE),
        CU_DEVICE_INVALID
    );
    Ok(())
}

#[test]
fn the_last_prefetch_is_remembered_for_each_range_of_a_batch() -> Result {
    let _context = Context::new()?;
    let (mut addresses, mut sizes) = ([managed(1), managed(1), managed(1)], [PAGE; 3]);
    let (last, stream) = (
        |address| query(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION, address, PAGE),
        stream(CU_STREAM_DEFAULT),
    );
    assert_eq!(last(addresses[0]), CU_DEVICE_INVALID);
    let mut locations = [on_device(0), location(CU_MEM_LOCATION_TYPE_HOST, 0)];
    let (ranges, sizes, locations) = (
        addresses.as_mut_ptr(),
        sizes.as_mut_ptr(),
        locations.as_mut_ptr(),
    );

    ok!(cuMemPrefetchBatchAsync(
        ranges,
        sizes,
        3,
        locations,
        [0, 2].as_mut_ptr(),
        2,
        0,
        stream
    ));
    assert_eq!(addresses.map(last), [0, 0, CU_DEVICE_CPU]);
    ok!(cuMemDiscardAndPrefetchBatchAsync(
        ranges,
        sizes,
        3,
        locations,
        [0, 1].as_mut_ptr(),
        2,
        0,
        stream
    ));
    assert_eq!(addresses.map(last), [0, CU_DEVICE_CPU, CU_DEVICE_CPU]);
    gives!(
        cuMemPrefetchBatchAsync(
            ranges,
            sizes,
            3,
            locations,
            [0, 3].as_mut_ptr(),
            2,
            0,
            stream
        ),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuMemDiscardBatchAsync(ranges, sizes, 3, 0, stream));
    gives!(
        cuMemDiscardBatchAsync(&mut allocate(PAGE), sizes, 1, 0, stream),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn only_a_whole_allocation_is_attached_and_never_singly_to_the_legacy_stream() -> Result {
    let _context = Context::new()?;
    let (address, stream, single) = (
        managed(2),
        stream(CU_STREAM_DEFAULT),
        CU_MEM_ATTACH_SINGLE.0,
    );
    ok!(cuStreamAttachMemAsync(stream, address, 0, single));
    ok!(cuStreamAttachMemAsync(
        null_mut(),
        address,
        2 * PAGE,
        CU_MEM_ATTACH_GLOBAL.0
    ));
    gives!(
        cuStreamAttachMemAsync(stream, address, PAGE, single),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuStreamAttachMemAsync(null_mut(), address, 0, single),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuStreamAttachMemAsync(stream, allocate(4), 0, single),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}
