//! Allocations, copies and fills.

use std::{ffi::c_void, ptr};

use hip_sys::*;

use super::{Out, answer, call, check_flags, find_stream};
use crate::{
    memory::Kind,
    runtime::{Device, Error, Result, Rows},
};

type Pointer = *mut c_void;

fn address(pointer: *const c_void) -> u64 {
    pointer.expose_provenance() as u64
}

/// An empty allocation is a null pointer.
fn allocate(bytes: usize, allocate: impl FnOnce() -> Result<u64>) -> Result<Pointer> {
    let address = if bytes == 0 { 0 } else { allocate()? };
    Ok(ptr::with_exposed_provenance_mut(address as usize))
}

fn free(pointer: Pointer, frees: impl Fn(Kind) -> bool) -> hipError_t {
    call(|runtime| {
        if pointer.is_null() {
            Ok(())
        } else {
            runtime.free(address(pointer), frees)
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemGetInfo(free: Out<usize>, total: Out<usize>) -> hipError_t {
    answer(free, |runtime| {
        total
            .ok_or(Error::INVALID_VALUE)?
            .write(Device::MEMORY_BYTES);
        Ok(runtime.current_device().free_bytes())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemGetAddressRange(
    start: Out<Pointer>,
    bytes: Out<usize>,
    pointer: Pointer,
) -> hipError_t {
    answer(start, |runtime| {
        let region = runtime
            .region_of(address(pointer))
            .ok_or(hipError_t::hipErrorNotFound)?;
        bytes
            .ok_or(Error::INVALID_VALUE)?
            .write(region.len as usize);
        Ok(ptr::with_exposed_provenance_mut(region.address as usize))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMalloc(pointer: Out<Pointer>, bytes: usize) -> hipError_t {
    answer(pointer, |runtime| {
        allocate(bytes, || runtime.allocate_device(bytes))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMallocManaged(pointer: Out<Pointer>, bytes: usize, flags: u32) -> hipError_t {
    answer(pointer, |runtime| {
        if bytes == 0 || ![hipMemAttachGlobal, hipMemAttachHost].contains(&flags) {
            return Err(Error::INVALID_VALUE);
        }
        allocate(bytes, || runtime.allocate_shared(bytes, Kind::Managed))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipFree(pointer: Pointer) -> hipError_t {
    free(pointer, |kind| {
        matches!(kind, Kind::Device { .. } | Kind::Managed)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostMalloc(pointer: Out<Pointer>, bytes: usize, flags: u32) -> hipError_t {
    answer(pointer, |runtime| {
        let fine = hipHostMallocMapped | hipHostMallocCoherent;
        check_flags(
            flags,
            fine | hipHostMallocPortable | hipHostMallocWriteCombined | hipHostMallocNonCoherent,
        )?;
        let coarse = flags & hipHostMallocNonCoherent != 0;
        if coarse && flags & hipHostMallocCoherent != 0 {
            return Err(Error::INVALID_VALUE);
        }
        let fine_grained = !coarse && (flags == hipHostMallocDefault || flags & fine != 0);
        allocate(bytes, || {
            runtime.allocate_shared(bytes, Kind::Pinned { fine_grained })
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostFree(pointer: Pointer) -> hipError_t {
    free(pointer, |kind| matches!(kind, Kind::Pinned { .. }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipHostRegister(host: Pointer, bytes: usize, flags: u32) -> hipError_t {
    call(|runtime| {
        check_flags(flags, hipHostRegisterPortable | hipHostRegisterMapped)?;
        if host.is_null() || bytes == 0 {
            return Err(Error::INVALID_VALUE);
        }
        // SAFETY: the caller keeps registered memory valid.
        unsafe { runtime.register(host.cast(), bytes as u64) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipHostUnregister(host: Pointer) -> hipError_t {
    call(|runtime| runtime.unregister(address(host)))
}

#[unsafe(no_mangle)]
extern "C" fn hipHostGetDevicePointer(
    pointer: Out<Pointer>,
    host: Pointer,
    flags: u32,
) -> hipError_t {
    answer(pointer, |runtime| {
        check_flags(flags, 0)?;
        let (_, address) = runtime
            .mapping_of(address(host))
            .ok_or(Error::INVALID_VALUE)?;
        Ok(ptr::with_exposed_provenance_mut(address as usize))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemcpy(
    to: Pointer,
    from: *const c_void,
    bytes: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    // SAFETY: the same contract.
    unsafe { copy(to, from, Rows::one(bytes), kind, None) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemcpyAsync(
    to: Pointer,
    from: *const c_void,
    bytes: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    // SAFETY: the same contract.
    unsafe { copy(to, from, Rows::one(bytes), kind, Some(stream)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemcpy2DAsync(
    to: Pointer,
    to_pitch: usize,
    from: *const c_void,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    let allowed = width.max(1)..i32::MAX as usize;
    if !(allowed.contains(&to_pitch) && allowed.contains(&from_pitch)) {
        return hipError_t::hipErrorInvalidPitchValue;
    }
    let rows = Rows {
        width,
        height,
        to_pitch,
        from_pitch,
    };
    // SAFETY: the same contract.
    unsafe { copy(to, from, rows, kind, Some(stream)) }
}

/// As in HIP, the addresses decide the direction, and `kind` only has to be one.
///
/// # Safety
/// An address that HIP does not know must be host memory that is valid for `rows`.
unsafe fn copy(
    to: Pointer,
    from: *const c_void,
    rows: Rows,
    kind: hipMemcpyKind,
    stream: Option<hipStream_t>,
) -> hipError_t {
    call(|runtime| {
        if kind.0 > hipMemcpyKind::hipMemcpyDefault.0 {
            return Err(hipError_t::hipErrorInvalidMemcpyDirection.into());
        }
        let queue = find_stream(runtime, stream.unwrap_or_default())?;
        // SAFETY: the same contract.
        unsafe { runtime.copy(&queue, address(to), address(from), rows, stream.is_none()) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetD8Async(
    to: Pointer,
    value: u8,
    count: usize,
    stream: hipStream_t,
) -> hipError_t {
    fill(to, value.to_le_bytes(), count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetD16Async(
    to: Pointer,
    value: u16,
    count: usize,
    stream: hipStream_t,
) -> hipError_t {
    fill(to, value.to_le_bytes(), count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn hipMemsetD32Async(
    to: Pointer,
    value: i32,
    count: usize,
    stream: hipStream_t,
) -> hipError_t {
    fill(to, value.to_le_bytes(), count, stream)
}

fn fill<const SIZE: usize>(
    to: Pointer,
    value: [u8; SIZE],
    count: usize,
    stream: hipStream_t,
) -> hipError_t {
    call(|runtime| runtime.fill(&*find_stream(runtime, stream)?, address(to), value, count))
}
