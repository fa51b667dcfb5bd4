//! Memory pools, and allocating and freeing in a stream's order.

use std::cell::Cell;

use super::prelude::*;
use crate::objects::memory::pool::{Class, Sharing};
use crate::objects::memory::{Location, Pool};

pub fn cuMemAllocAsync(
    driver: &Driver,
    address: Out<CUdeviceptr>,
    size: usize,
    stream: Arc<Stream>,
) -> Result {
    let pool = Class::of(stream.device).current_pool()?;
    cuMemAllocFromPoolAsync(driver, address, size, pool, stream)
}

pub fn cuMemAllocFromPoolAsync(
    _: &Driver,
    out: Out<CUdeviceptr>,
    size: usize,
    pool: Arc<Pool>,
    stream: Arc<Stream>,
) -> Result {
    stream.context.get()?.check_usable()?;
    pool.require_own()?;
    let address = &Cell::new(0);
    if size != 0 {
        stream.submit(&Operation::Allocate {
            pool,
            size,
            address,
        })?;
    }
    out.finish(address.get())
}

pub fn cuMemFreeAsync(_: &Driver, address: CUdeviceptr, stream: Arc<Stream>) -> Result {
    match address {
        0 => Ok(()),
        _ => stream.submit(&Operation::Free(address)),
    }
}

pub fn cuMemPoolCreate(_: &Driver, pool: Out<CUmemoryPool>, properties: &CUmemPoolProps) -> Result {
    let class = Class::new(properties.allocType, properties.location)?;
    let sharing = Sharing::new(class, properties.handleTypes)?;
    if properties.usage != 0 {
        return Err(Error::unsupported("a pool for decompression"));
    }
    pool.finish(
        Pool::create(class, properties.maxSize, sharing)?
            .handle
            .raw(),
    )
}

pub fn cuMemPoolDestroy(_: &Driver, pool: Arc<Pool>) -> Result {
    pool.destroy()
}

pub fn cuMemPoolTrimTo(_: &Driver, pool: Arc<Pool>, keep: usize) -> Result {
    pool.trim_to(keep);
    Ok(())
}

pub unsafe fn cuMemPoolGetAttribute(
    _: &Driver,
    pool: Arc<Pool>,
    attribute: CUmemPool_attribute,
    out: *mut c_void,
) -> Result {
    let value = pool.attribute(attribute)?;
    // SAFETY: `out` has the attribute's type.
    unsafe {
        match Pool::is_wide(attribute) {
            true => Out::new(out.cast())?.finish(value as u64),
            false => Out::new(out.cast())?.finish(value as c_int),
        }
    }
}

pub unsafe fn cuMemPoolSetAttribute(
    _: &Driver,
    pool: Arc<Pool>,
    attribute: CUmemPool_attribute,
    value: *mut c_void,
) -> Result {
    require(!value.is_null(), "the value is null")?;
    // SAFETY: The value has the attribute's type.
    let value = unsafe {
        match Pool::is_wide(attribute) {
            true => value.cast::<u64>().read_unaligned() as usize,
            false => value.cast::<c_uint>().read_unaligned() as usize,
        }
    };
    pool.set_attribute(attribute, value)
}

pub fn cuMemPoolGetAccess(
    _: &Driver,
    flags: Out<CUmemAccess_flags>,
    pool: Arc<Pool>,
    location: &CUmemLocation,
) -> Result {
    flags.finish(pool.access(Location::new(*location)?))
}

pub unsafe fn cuMemPoolSetAccess(
    _: &Driver,
    pool: Arc<Pool>,
    grants: *const CUmemAccessDesc,
    count: usize,
) -> Result {
    // SAFETY: There are `count` descriptors.
    let mut grants = unsafe { ffi::slice(grants, count) }?.iter();
    grants.try_for_each(|grant| pool.set_access(Location::new(grant.location)?, grant.flags))
}

pub fn cuDeviceGetDefaultMemPool(_: &Driver, pool: Out<CUmemoryPool>, device: &Device) -> Result {
    pool.finish(Class::of(device).default_pool()?.handle.raw())
}

pub fn cuDeviceGetMemPool(_: &Driver, pool: Out<CUmemoryPool>, device: &Device) -> Result {
    pool.finish(Class::of(device).current_pool()?.handle.raw())
}

pub fn cuDeviceSetMemPool(_: &Driver, device: &Device, pool: Arc<Pool>) -> Result {
    Class::of(device).set_current_pool(pool)
}

pub fn cuMemGetDefaultMemPool(
    _: &Driver,
    pool: Out<CUmemoryPool>,
    location: &CUmemLocation,
    kind: CUmemAllocationType,
) -> Result {
    pool.finish(Class::new(kind, *location)?.default_pool()?.handle.raw())
}

pub fn cuMemGetMemPool(
    _: &Driver,
    pool: Out<CUmemoryPool>,
    location: &CUmemLocation,
    kind: CUmemAllocationType,
) -> Result {
    pool.finish(Class::new(kind, *location)?.current_pool()?.handle.raw())
}

pub fn cuMemSetMemPool(
    _: &Driver,
    location: &CUmemLocation,
    kind: CUmemAllocationType,
    pool: Arc<Pool>,
) -> Result {
    Class::new(kind, *location)?.set_current_pool(pool)
}
