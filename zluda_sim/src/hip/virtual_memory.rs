//! Virtual memory management.

use std::{
    ffi::{c_int, c_void},
    ptr, slice,
};

use hip_sys::*;

use super::{Out, answer, call, handle};
use crate::runtime::{Device, Error, Physical, Result, Runtime};

type Pointer = *mut c_void;

const DESCRIPTOR: hipMemAllocationHandleType =
    hipMemAllocationHandleType::hipMemHandleTypePosixFileDescriptor;

fn require(valid: bool) -> Result<()> {
    valid.then_some(()).ok_or(Error::INVALID_VALUE)
}

fn device_at(runtime: &Runtime, location: hipMemLocation) -> Result<&Device> {
    require(location.type_ == hipMemLocationType::hipMemLocationTypeDevice)?;
    runtime.device(location.id).or(Err(Error::INVALID_VALUE))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemAddressReserve(
    pointer: Out<Pointer>,
    bytes: usize,
    alignment: usize,
    hint: Pointer,
    flags: u64,
) -> hipError_t {
    answer(pointer, |runtime| {
        require(flags == 0)?;
        if alignment.count_ones() > 1 {
            return Err(Error::OUT_OF_MEMORY);
        }
        let address = runtime.reserve(hint.addr() as u64, bytes)?;
        Ok(ptr::without_provenance_mut(address as usize))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemAddressFree(pointer: Pointer, bytes: usize) -> hipError_t {
    call(|runtime| runtime.free_reservation(pointer.addr() as u64, bytes))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemCreate(
    out: Out<hipMemGenericAllocationHandle_t>,
    bytes: usize,
    properties: Option<&hipMemAllocationProp>,
    flags: u64,
) -> hipError_t {
    answer(out, |runtime| {
        let properties = properties.ok_or(Error::INVALID_VALUE)?;
        require(
            flags == 0 && properties.type_ == hipMemAllocationType::hipMemAllocationTypePinned,
        )?;
        // SAFETY: the union has one field under two names.
        let handle_type = unsafe { properties.__bindgen_anon_1.requestedHandleType };
        require(handle_type.0 == 0 || handle_type == DESCRIPTOR)?;
        let device = device_at(runtime, properties.location)?;
        let physical = Physical::new(device, bytes, handle_type == DESCRIPTOR)?;
        Ok(handle(runtime.physical.insert(physical.into())))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemExportToShareableHandle(
    out: Out<c_int>,
    physical: hipMemGenericAllocationHandle_t,
    kind: hipMemAllocationHandleType,
    flags: u64,
) -> hipError_t {
    answer(out, |runtime| {
        require(kind == DESCRIPTOR && flags == 0)?;
        runtime.physical.get(physical.addr())?.export()
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemImportFromShareableHandle(
    out: Out<hipMemGenericAllocationHandle_t>,
    descriptor: Pointer,
    kind: hipMemAllocationHandleType,
) -> hipError_t {
    answer(out, |runtime| {
        require(kind == DESCRIPTOR && !descriptor.is_null())?;
        let descriptor = match runtime.profile.descriptor_by_value {
            true => c_int::try_from(descriptor.addr()).or(Err(Error::INVALID_VALUE))?,
            // SAFETY: the caller of this runtime passes an `int`'s address.
            false => unsafe { descriptor.cast::<c_int>().read() },
        };
        let physical = Physical::import(runtime.current_device(), descriptor)?;
        Ok(handle(runtime.physical.insert(physical.into())))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemRelease(physical: hipMemGenericAllocationHandle_t) -> hipError_t {
    call(|runtime| runtime.physical.remove(physical.addr()).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn hipMemMap(
    pointer: Pointer,
    bytes: usize,
    offset: usize,
    physical: hipMemGenericAllocationHandle_t,
    flags: u64,
) -> hipError_t {
    call(|runtime| {
        require(offset == 0 && flags == 0)?;
        runtime.map(
            pointer.addr() as u64,
            bytes,
            runtime.physical.get(physical.addr())?,
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemUnmap(pointer: Pointer, bytes: usize) -> hipError_t {
    call(|runtime| runtime.unmap(pointer.addr() as u64, bytes))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemSetAccess(
    pointer: Pointer,
    bytes: usize,
    grants: *const hipMemAccessDesc,
    count: usize,
) -> hipError_t {
    call(|runtime| {
        require(!grants.is_null() && count != 0)?;
        // SAFETY: the caller has `count` of them.
        for grant in unsafe { slice::from_raw_parts(grants, count) } {
            let (read, write) = match grant.flags {
                hipMemAccessFlags::hipMemAccessFlagsProtNone => (false, false),
                hipMemAccessFlags::hipMemAccessFlagsProtRead => (true, false),
                hipMemAccessFlags::hipMemAccessFlagsProtReadWrite => (true, true),
                _ => return Err(Error::INVALID_VALUE),
            };
            let device = device_at(runtime, grant.location)?;
            runtime.set_access(pointer.addr() as u64, bytes, device, read, write)?;
        }
        Ok(())
    })
}
