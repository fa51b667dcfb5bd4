//! Virtual memory management.

use super::prelude::*;
use crate::objects::memory::physical::Physical;
use crate::objects::memory::virtual_memory::{self, GRANULARITY};
use crate::objects::memory::{Location, Pointer};

pub fn cuMemGetAllocationGranularity(
    _: &Driver,
    granularity: Out<usize>,
    properties: &CUmemAllocationProp,
    option: CUmemAllocationGranularity_flags,
) -> Result {
    require(
        option.0 <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED.0,
        "unknown option",
    )?;
    Physical::device_for(properties)?;
    granularity.finish(GRANULARITY)
}

pub fn cuMemAddressReserve(
    _: &Driver,
    address: Out<CUdeviceptr>,
    size: usize,
    alignment: usize,
    hint: CUdeviceptr,
    flags: u64,
) -> Result {
    require(flags == 0, "unknown flags")?;
    address.finish(virtual_memory::reserve(size, alignment, hint)?)
}

pub fn cuMemAddressFree(_: &Driver, address: CUdeviceptr, size: usize) -> Result {
    virtual_memory::free(address, size)
}

pub fn cuMemCreate(
    _: &Driver,
    handle: Out<CUmemGenericAllocationHandle>,
    size: usize,
    properties: &CUmemAllocationProp,
    flags: u64,
) -> Result {
    require(flags == 0, "unknown flags")?;
    handle.finish(Physical::create(size, properties)?.handle.raw() as u64)
}

pub fn cuMemRelease(_: &Driver, physical: Arc<Physical>) -> Result {
    physical.release()
}

pub fn cuMemRetainAllocationHandle(
    _: &Driver,
    handle: Out<CUmemGenericAllocationHandle>,
    address: *mut c_void,
) -> Result {
    let allocation = Pointer::get(address as u64)?.allocation;
    let physical = &allocation.mapping()?.physical;
    physical.retain();
    handle.finish(physical.handle.raw() as u64)
}

pub fn cuMemGetAllocationPropertiesFromHandle(
    _: &Driver,
    properties: Out<CUmemAllocationProp>,
    physical: Arc<Physical>,
) -> Result {
    properties.finish(physical.properties())
}

pub fn cuMemMap(
    _: &Driver,
    address: CUdeviceptr,
    size: usize,
    offset: usize,
    physical: Arc<Physical>,
    flags: u64,
) -> Result {
    require(
        offset == 0 && flags == 0,
        "the offset and the flags must be zero",
    )?;
    virtual_memory::map(address, size, physical)
}

pub fn cuMemUnmap(_: &Driver, address: CUdeviceptr, size: usize) -> Result {
    virtual_memory::unmap(address, size)
}

pub unsafe fn cuMemSetAccess(
    driver: &Driver,
    address: CUdeviceptr,
    size: usize,
    grants: *const CUmemAccessDesc,
    count: usize,
) -> Result {
    require(count != 0, "there are no descriptors")?;
    // SAFETY: There are `count` descriptors.
    unsafe { ffi::slice(grants, count) }?
        .iter()
        .try_for_each(|grant| {
            virtual_memory::set_access(
                address,
                size,
                device_at(driver, grant.location)?,
                grant.flags,
            )
        })
}

pub fn cuMemGetAccess(
    driver: &Driver,
    flags: Out<u64>,
    location: &CUmemLocation,
    address: CUdeviceptr,
) -> Result {
    let device = device_at(driver, *location)?;
    flags.finish(
        Pointer::get(address)?
            .allocation
            .mapping()?
            .access(device)
            .0
            .into(),
    )
}

fn device_at(driver: &Driver, location: CUmemLocation) -> Result<&Device> {
    match Location::new(location)? {
        Location::Device(ordinal) => driver.device(ordinal),
        _ => Err(Error::InvalidValue(
            "the host cannot access a device's virtual memory",
        )),
    }
}
