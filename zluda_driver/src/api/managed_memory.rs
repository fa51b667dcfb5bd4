//! Managed memory, and hints about where it should lie.

use super::batch::{require_own_stream, spread};
use super::prelude::*;
use crate::objects::graph::capture::forbid_unsafe_call;
use crate::objects::memory::{Allocation, Location, ManagedRange, MemoryKind, Owner, Pointer};

/// Memory that is attached to the host alone may as well be visible everywhere.
pub fn cuMemAllocManaged(
    context: Arc<Context>,
    address: Out<CUdeviceptr>,
    size: usize,
    flags: c_uint,
) -> Result {
    let known = [CU_MEM_ATTACH_GLOBAL.0, CU_MEM_ATTACH_HOST.0].contains(&flags);
    require(known, "unknown flags")?;
    forbid_unsafe_call()?;
    address.finish(Allocation::managed(Owner::from(&*context), size)?.address())
}

/// Every stream can use managed memory, so this only checks its arguments.
pub fn cuStreamAttachMemAsync(
    _: &Driver,
    stream: Arc<Stream>,
    address: CUdeviceptr,
    size: usize,
    flags: c_uint,
) -> Result {
    let Pointer { allocation, offset } = Pointer::get(address)?;
    let whole = offset == 0 && (size == 0 || size == allocation.size);
    require(
        allocation.kind == MemoryKind::Managed && whole,
        "not a whole managed allocation",
    )?;
    match CUmemAttach_flags_enum(flags) {
        CU_MEM_ATTACH_GLOBAL | CU_MEM_ATTACH_HOST => Ok(()),
        CU_MEM_ATTACH_SINGLE => require_own_stream(&stream),
        _ => Err(Error::InvalidValue("unknown flags")),
    }
}

pub fn cuMemPrefetchAsync(
    driver: &Driver,
    address: CUdeviceptr,
    size: usize,
    device: CUdevice,
    stream: Arc<Stream>,
) -> Result {
    cuMemPrefetchAsync_v2(driver, address, size, Location::raw_of(device), 0, stream)
}

pub fn cuMemPrefetchAsync_v2(
    _: &Driver,
    address: CUdeviceptr,
    size: usize,
    location: CUmemLocation,
    flags: c_uint,
    _: Arc<Stream>,
) -> Result {
    require_flags(flags, 0)?;
    ManagedRange::new(address, size)?.prefetch(Location::new(location)?);
    Ok(())
}

pub unsafe fn cuMemPrefetchBatchAsync(
    _: &Driver,
    addresses: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    locations: *mut CUmemLocation,
    starts: *mut usize,
    location_count: usize,
    flags: u64,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: The arrays have their lengths.
    let (ranges, locations) = unsafe {
        (
            batch(addresses, sizes, count, flags, &stream)?,
            spread(locations, starts, location_count, count)?,
        )
    };
    let locations: Vec<_> = locations
        .map(|&raw| Location::new(raw))
        .collect::<Result<_>>()?;
    for (range, location) in ranges.iter().zip(locations) {
        range.prefetch(location);
    }
    Ok(())
}

/// Discarded memory has indeterminate contents, so it may as well keep them.
pub unsafe fn cuMemDiscardBatchAsync(
    _: &Driver,
    addresses: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    flags: u64,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: The arrays have `count` elements.
    unsafe { batch(addresses, sizes, count, flags, &stream) }.map(drop)
}

pub use cuMemPrefetchBatchAsync as cuMemDiscardAndPrefetchBatchAsync;

unsafe fn batch(
    addresses: *const CUdeviceptr,
    sizes: *const usize,
    count: usize,
    flags: u64,
    stream: &Stream,
) -> Result<Vec<ManagedRange>> {
    require_own_stream(stream)?;
    require(count != 0 && flags == 0, "the batch is empty, or has flags")?;
    // SAFETY: The caller vouches for the arrays.
    let (addresses, sizes) = unsafe { (ffi::slice(addresses, count)?, ffi::slice(sizes, count)?) };
    addresses
        .iter()
        .zip(sizes)
        .map(|(&address, &size)| ManagedRange::new(address, size))
        .collect()
}

pub fn cuMemAdvise(
    driver: &Driver,
    address: CUdeviceptr,
    size: usize,
    advice: CUmem_advise,
    device: CUdevice,
) -> Result {
    cuMemAdvise_v2(driver, address, size, advice, Location::raw_of(device))
}

pub fn cuMemAdvise_v2(
    _: &Driver,
    address: CUdeviceptr,
    size: usize,
    advice: CUmem_advise,
    location: CUmemLocation,
) -> Result {
    ManagedRange::new(address, size)?.advise(advice, location)
}

pub unsafe fn cuMemRangeGetAttribute(
    _: &Driver,
    out: *mut c_void,
    out_size: usize,
    attribute: CUmem_range_attribute,
    address: CUdeviceptr,
    size: usize,
) -> Result {
    let range = ManagedRange::new(address, size)?;
    // SAFETY: `out` has `out_size` bytes, which is checked below to be room for what is stored.
    let out = unsafe { Out::new(out.cast::<i32>()) }?;
    if attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY {
        require(
            out_size != 0 && out_size.is_multiple_of(4),
            "the size is not that of an array of integers",
        )?;
        let devices = range
            .accessed_by()
            .into_iter()
            .chain(std::iter::repeat(CU_DEVICE_INVALID));
        // SAFETY: These are `out_size` bytes.
        unsafe { out.set_all(devices.take(out_size / 4)) };
        return Ok(());
    }
    require(out_size == 4, "the size is not that of an integer")?;
    let ordinal =
        |location: Option<Location>| location.map_or(CU_DEVICE_INVALID, Location::ordinal);
    let kind = |location| Location::type_and_id(location).0.0.cast_signed();
    let id = |location| Location::type_and_id(location).1;
    out.finish(match attribute {
        CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY => range.is_read_mostly().into(),
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION => ordinal(range.preferred_location()),
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE => kind(range.preferred_location()),
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID => id(range.preferred_location()),
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION => ordinal(range.last_prefetch_location()),
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE => kind(range.last_prefetch_location()),
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID => id(range.last_prefetch_location()),
        _ => return Err(Error::InvalidValue("unknown range attribute")),
    })
}

pub unsafe fn cuMemRangeGetAttributes(
    driver: &Driver,
    outs: *mut *mut c_void,
    out_sizes: *mut usize,
    attributes: *mut CUmem_range_attribute,
    count: usize,
    address: CUdeviceptr,
    size: usize,
) -> Result {
    require(count != 0, "there are no attributes")?;
    // SAFETY: The arrays have `count` elements, and each result has its size.
    unsafe {
        let outs = ffi::slice(outs, count)?
            .iter()
            .zip(ffi::slice(out_sizes, count)?);
        outs.zip(ffi::slice(attributes, count)?)
            .try_for_each(|((&out, &out_size), &attribute)| {
                cuMemRangeGetAttribute(driver, out, out_size, attribute, address, size)
            })
    }
}
