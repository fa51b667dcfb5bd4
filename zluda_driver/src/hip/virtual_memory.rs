//! Address ranges without memory, and memory without an address.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use hip_sys::*;

use super::memory::check_size;
use super::{Device, Raw, Result};

const DESCRIPTOR: hipMemAllocationHandleType =
    hipMemAllocationHandleType::hipMemHandleTypePosixFileDescriptor;

/// It serves all devices.
pub struct AddressRange {
    device: Device,
    pub start: u64,
    size: usize,
}

pub struct PhysicalMemory {
    pub(super) device: Device,
    pub(super) raw: Raw<ihipMemGenericAllocationHandle>,
}

impl AddressRange {
    /// The range starts at `hint` if that is free. HIP 6 aligns it to a page, whatever it is asked.
    pub fn reserve(device: Device, hint: u64, size: usize) -> Result<Self> {
        check_size("hipMemAddressReserve", size)?;
        let (mut start, hint) = (null_mut(), hint as *mut c_void);
        // SAFETY: The hint is never followed, and the other pointer is to a local.
        unsafe { call!(device, hipMemAddressReserve(&mut start, size, 0, hint, 0)) }?;
        Ok(Self {
            device,
            start: start as u64,
            size,
        })
    }
}

impl Drop for AddressRange {
    fn drop(&mut self) {
        // SAFETY: This is the last use of the range.
        unsafe {
            release!(
                self.device,
                hipMemAddressFree(self.start as *mut c_void, self.size)
            )
        }
    }
}

impl PhysicalMemory {
    pub fn new(device: Device, size: usize, exportable: bool) -> Result<Self> {
        check_size("hipMemCreate", size)?;
        let mut properties = hipMemAllocationProp {
            type_: hipMemAllocationType::hipMemAllocationTypePinned,
            location: device.location(),
            ..Default::default()
        };
        if exportable {
            properties.__bindgen_anon_1.requestedHandleType = DESCRIPTOR;
        }
        let mut raw = null_mut();
        // SAFETY: The pointers are to locals.
        unsafe { call!(device, hipMemCreate(&mut raw, size, &properties, 0)) }?;
        Ok(Self {
            device,
            raw: Raw(raw),
        })
    }

    /// The caller owns the file descriptor.
    pub fn export(&self) -> Result<c_int> {
        let mut descriptor: c_int = -1;
        let out = (&raw mut descriptor).cast();
        // SAFETY: HIP knows the handle, and the pointer is to a local.
        unsafe {
            call!(
                self.device,
                hipMemExportToShareableHandle(out, self.raw.0, DESCRIPTOR, 0)
            )
        }?;
        Ok(descriptor)
    }

    pub fn import(device: Device, mut descriptor: c_int) -> Result<Self> {
        let argument = match device.takes_descriptor_by_value() {
            true => descriptor as *mut c_void,
            false => (&raw mut descriptor).cast(),
        };
        let mut raw = null_mut();
        // SAFETY: The argument has the form that this version takes, and the pointers are to locals.
        unsafe {
            call!(
                device,
                hipMemImportFromShareableHandle(&mut raw, argument, DESCRIPTOR)
            )
        }?;
        Ok(Self {
            device,
            raw: Raw(raw),
        })
    }
}

impl Drop for PhysicalMemory {
    fn drop(&mut self) {
        // SAFETY: This is the last use of the handle.
        unsafe { release!(self.device, hipMemRelease(self.raw.0)) }
    }
}

impl Device {
    /// Sets this device's rights to one mapping. CUDA's flags have the same values as HIP's.
    pub fn set_access(self, start: u64, size: usize, flags: u32) -> Result {
        let grant = hipMemAccessDesc {
            location: self.location(),
            flags: hipMemAccessFlags(flags),
        };
        // SAFETY: HIP checks the range, and the pointer is to a local.
        unsafe { call!(self, hipMemSetAccess(start as *mut c_void, size, &grant, 1)) }
    }
}
