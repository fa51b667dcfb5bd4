//! Managed memory, and hints about where it should lie.

use super::prelude::*;
use crate::objects::memory::{Allocation, MemoryKind, Owner, Pointer};

/// Memory that is attached to the host alone may as well be visible everywhere.
pub fn cuMemAllocManaged(
    context: Arc<Context>,
    address: Out<CUdeviceptr>,
    size: usize,
    flags: c_uint,
) -> Result {
    let known = [CU_MEM_ATTACH_GLOBAL.0, CU_MEM_ATTACH_HOST.0].contains(&flags);
    require(known, "unknown flags")?;
    address.finish(Allocation::managed(Owner::from(&*context), size)?.address())
}

/// A hint without effect, as is all advice: managed memory is reachable wherever it lies.
pub fn cuMemPrefetchAsync(
    driver: &Driver,
    address: CUdeviceptr,
    size: usize,
    device: CUdevice,
    stream: Arc<Stream>,
) -> Result {
    cuMemPrefetchAsync_v2(driver, address, size, location_of(device), 0, stream)
}

pub fn cuMemPrefetchAsync_v2(
    driver: &Driver,
    address: CUdeviceptr,
    size: usize,
    location: CUmemLocation,
    flags: c_uint,
    _: Arc<Stream>,
) -> Result {
    require_flags(flags, 0)?;
    check_managed(address, size)?;
    check_location(driver, location)
}

pub fn cuMemAdvise(
    driver: &Driver,
    address: CUdeviceptr,
    size: usize,
    advice: CUmem_advise,
    device: CUdevice,
) -> Result {
    cuMemAdvise_v2(driver, address, size, advice, location_of(device))
}

pub fn cuMemAdvise_v2(
    driver: &Driver,
    address: CUdeviceptr,
    size: usize,
    advice: CUmem_advise,
    location: CUmemLocation,
) -> Result {
    check_managed(address, size)?;
    match advice {
        CU_MEM_ADVISE_SET_READ_MOSTLY
        | CU_MEM_ADVISE_UNSET_READ_MOSTLY
        | CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => Ok(()),
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION
        | CU_MEM_ADVISE_SET_ACCESSED_BY
        | CU_MEM_ADVISE_UNSET_ACCESSED_BY => check_location(driver, location),
        _ => Err(Error::InvalidValue("unknown advice")),
    }
}

fn check_managed(address: CUdeviceptr, size: usize) -> Result {
    let pointer = Pointer::get(address)?;
    let is_managed = pointer.allocation.kind == MemoryKind::Managed;
    require(is_managed, "not managed memory")?;
    require(size != 0, "the size is zero")?;
    pointer.require_room(size)
}

fn location_of(device: CUdevice) -> CUmemLocation {
    let type_ = match device {
        CU_DEVICE_CPU => CU_MEM_LOCATION_TYPE_HOST,
        _ => CU_MEM_LOCATION_TYPE_DEVICE,
    };
    let mut location = CUmemLocation {
        type_,
        ..Default::default()
    };
    location.__bindgen_anon_1.id = device;
    location
}

fn check_location(driver: &Driver, location: CUmemLocation) -> Result {
    match location.type_ {
        // SAFETY: The type says which member is set.
        CU_MEM_LOCATION_TYPE_DEVICE => driver
            .device(unsafe { location.__bindgen_anon_1.id })
            .map(drop),
        CU_MEM_LOCATION_TYPE_HOST
        | CU_MEM_LOCATION_TYPE_HOST_NUMA
        | CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT => Ok(()),
        _ => Err(Error::InvalidValue("unknown location")),
    }
}
