//! What is known about an address.

use std::ops::Range;

use super::prelude::*;
use crate::objects::memory::{Location, MemoryKind, Pointer, Source};

/// An attribute's value, in the width that the program expects.
enum Value {
    Bool(bool),
    U32(u32),
    U64(u64),
}

pub unsafe fn cuPointerGetAttribute(
    _: &Driver,
    out: *mut c_void,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> Result {
    let pointer = Pointer::get(address)?;
    let exists = attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER
        || pointer.allocation.kind != MemoryKind::Device;
    require(exists, "device memory has no host address")?;
    // SAFETY: `out` has the attribute's type.
    unsafe { value(attribute, Some(&pointer))?.store(out) }
}

pub unsafe fn cuPointerGetAttributes(
    _: &Driver,
    count: c_uint,
    attributes: *mut CUpointer_attribute,
    outs: *mut *mut c_void,
    address: CUdeviceptr,
) -> Result {
    // SAFETY: Both arrays have `count` elements.
    let (attributes, outs) = unsafe { (ffi::slice(attributes, count)?, ffi::slice(outs, count)?) };
    let pointer = Pointer::find(address);
    for (&attribute, &out) in attributes.iter().zip(outs) {
        // SAFETY: `out` has the attribute's type.
        unsafe { value(attribute, pointer.as_ref())?.store(out) }?;
    }
    Ok(())
}

pub unsafe fn cuPointerSetAttribute(
    _: &Driver,
    value: *const c_void,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> Result {
    let settable = attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS;
    require(settable, "that attribute cannot be set")?;
    require(!value.is_null(), "the value is null")?;
    // SAFETY: The value is a boolean of some width, so its first byte tells.
    let value = unsafe { value.cast::<u8>().read() } != 0;
    Pointer::get(address)?.allocation.set_sync_memops(value);
    Ok(())
}

/// An attribute of `pointer`, or its null value for an address in no allocation.
fn value(attribute: CUpointer_attribute, pointer: Option<&Pointer>) -> Result<Value> {
    let kind = pointer.map(|p| p.allocation.kind);
    let word = |get: fn(&Pointer) -> u64| Value::U64(pointer.map_or(0, get));
    Ok(match attribute {
        CU_POINTER_ATTRIBUTE_CONTEXT => {
            word(|p| p.allocation.context.map_or(0, |c| c.raw() as u64))
        }
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE => Value::U32(match kind {
            None => 0,
            Some(kind) if kind.is_host() => CU_MEMORYTYPE_HOST.0,
            Some(_) => CU_MEMORYTYPE_DEVICE.0,
        }),
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER => word(Pointer::device_address),
        CU_POINTER_ATTRIBUTE_HOST_POINTER if kind == Some(MemoryKind::Device) => Value::U64(0),
        CU_POINTER_ATTRIBUTE_HOST_POINTER => word(Pointer::address),
        CU_POINTER_ATTRIBUTE_BUFFER_ID | CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID => {
            word(|p| p.allocation.id)
        }
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => {
            let ordinal = pointer.map_or(CU_DEVICE_INVALID, |p| p.allocation.device.ordinal());
            Value::U32(ordinal.cast_unsigned())
        }
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR => word(|p| range(p).start),
        CU_POINTER_ATTRIBUTE_RANGE_SIZE => word(|p| range(p).end - range(p).start),
        CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR => word(|p| p.allocation.address()),
        CU_POINTER_ATTRIBUTE_MAPPING_SIZE => word(|p| p.allocation.size as u64),
        CU_POINTER_ATTRIBUTE_ACCESS_FLAGS => Value::U32(pointer.map_or(0, access)),
        CU_POINTER_ATTRIBUTE_SYNC_MEMOPS => {
            Value::Bool(pointer.is_some_and(|p| p.allocation.sync_memops()))
        }
        CU_POINTER_ATTRIBUTE_IS_MANAGED => Value::Bool(kind == Some(MemoryKind::Managed)),
        CU_POINTER_ATTRIBUTE_MAPPED => Value::Bool(pointer.is_some()),
        CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE => {
            Value::Bool(pointer.is_some_and(|p| p.allocation.can_be_exported()))
        }
        CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE
        | CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE => Value::Bool(false),
        CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES => {
            Value::U32(match pointer.map(|p| &p.allocation.source) {
                Some(Source::Pool(pool, _)) => pool.sharing.handle_type().0,
                Some(Source::Mapping(mapping)) => mapping.physical.handle_type.0,
                _ => CU_MEM_HANDLE_TYPE_NONE.0,
            })
        }
        CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => word(|p| match &p.allocation.source {
            Source::Pool(pool, _) => pool.handle.raw() as u64,
            _ => 0,
        }),
        CU_POINTER_ATTRIBUTE_LOCALITY_DOMAIN_ORDINAL => Value::U32((-1_i32).cast_unsigned()),
        _ => return Err(Error::InvalidValue("unknown pointer attribute")),
    })
}

/// An allocation, or the whole reservation around a mapping.
fn range(Pointer { allocation, .. }: &Pointer) -> Range<u64> {
    match allocation.mapping() {
        Ok(mapping) => mapping.reservation.range.clone(),
        Err(_) => allocation.address()..allocation.address() + allocation.size as u64,
    }
}

/// The rights of the current device, whose values are those of `CUmemAccess_flags`.
fn access(Pointer { allocation, .. }: &Pointer) -> u32 {
    let device = Context::bound().map_or(allocation.device, |context| context.device);
    match &allocation.source {
        Source::Mapping(mapping) => mapping.access(device).0,
        Source::Pool(pool, _) => pool.access(Location::Device(device.ordinal())).0,
        _ => CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE.0,
    }
}

impl Value {
    /// # Safety
    ///
    /// `out` must be null or have room for the value.
    unsafe fn store(self, out: *mut c_void) -> Result {
        // SAFETY: The caller vouches for the room.
        unsafe {
            match self {
                Self::Bool(value) => Out::new(out.cast())?.finish(c_uint::from(value)),
                Self::U32(value) => Out::new(out.cast())?.finish(value),
                Self::U64(value) => Out::new(out.cast())?.finish(value),
            }
        }
    }
}
