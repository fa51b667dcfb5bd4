//! Memory that HIP allocated or registered.

use std::ffi::c_void;
use std::ptr::null_mut;

use hip_sys::*;

use super::{Device, Error, IpcHandle, PhysicalMemory, Result};

pub struct Memory {
    device: Device,
    address: u64,
    device_address: u64,
    origin: Origin,
}

enum Origin {
    Device,
    Host,
    Registration,
    OtherProcess,
    Mapping { size: usize },
}

/// HIP rounds a size up without checking for overflow, and so `function` must not see a huge one.
pub(super) fn check_size(function: &'static str, bytes: usize) -> Result {
    let code = hipError_t::hipErrorOutOfMemory;
    isize::try_from(bytes)
        .map(drop)
        .or(Err(Error { function, code }))
}

/// A kernel makes a 16-bit atomic on the whole word around it, so that word must be ours.
fn in_whole_words(function: &'static str, bytes: usize) -> Result<usize> {
    check_size(function, bytes).map(|()| bytes.next_multiple_of(size_of::<u32>()))
}

impl Memory {
    pub fn on_device(device: Device, bytes: usize) -> Result<Self> {
        let mut address = null_mut();
        let bytes = in_whole_words("hipMalloc", bytes)?;
        // SAFETY: The pointer is to a local.
        unsafe { call!(device, hipMalloc(&mut address, bytes)) }?;
        Ok(Self::own(device, address, Origin::Device))
    }

    /// Where HIP has no managed memory, this is pinned host memory, which serves as well.
    pub fn managed(device: Device, bytes: usize) -> Result<Self> {
        let (mut address, flags) = (null_mut(), hipMemAttachGlobal);
        let bytes = in_whole_words("hipMallocManaged", bytes)?;
        // SAFETY: The pointer is to a local.
        unsafe { call!(device, hipMallocManaged(&mut address, bytes, flags)) }?;
        Ok(Self::own(device, address, Origin::Device))
    }

    pub fn pinned(device: Device, bytes: usize) -> Result<Self> {
        // Without `Mapped` the memory would not be coherent with the host while a kernel runs.
        let (mut address, flags) = (null_mut(), hipHostMallocPortable | hipHostMallocMapped);
        let bytes = in_whole_words("hipHostMalloc", bytes)?;
        // SAFETY: The pointer is to a local.
        unsafe { call!(device, hipHostMalloc(&mut address, bytes, flags)) }?;
        Self::own(device, address, Origin::Host).mapped()
    }

    /// # Safety
    ///
    /// The range must be host memory that outlives the result.
    pub unsafe fn registered(device: Device, address: u64, bytes: usize) -> Result<Self> {
        check_size("hipHostRegister", bytes)?;
        let address = address as *mut c_void;
        let flags = hipHostRegisterPortable | hipHostRegisterMapped;
        // SAFETY: The caller vouches for the range.
        unsafe { call!(device, hipHostRegister(address, bytes, flags)) }?;
        Self::own(device, address, Origin::Registration).mapped()
    }

    /// Maps the start of `physical`. No device has a right to it yet.
    ///
    /// # Safety
    ///
    /// The range must be an unmapped part of an [`AddressRange`](super::AddressRange) that outlives
    /// the result, and no larger than `physical`. HIP 6 reports none of these mistakes.
    pub unsafe fn mapping(address: u64, size: usize, physical: &PhysicalMemory) -> Result<Self> {
        let (device, address) = (physical.device, address as *mut c_void);
        // SAFETY: The caller vouches for the range.
        unsafe { call!(device, hipMemMap(address, size, 0, physical.raw.0, 0)) }?;
        Ok(Self::own(device, address, Origin::Mapping { size }))
    }

    /// Opens another process's memory, and gives its size too.
    pub fn import(device: Device, reserved: IpcHandle) -> Result<(Self, usize)> {
        let (mut address, handle) = (null_mut(), hipIpcMemHandle_t { reserved });
        // SAFETY: The pointer is to a local. HIP takes no other flags.
        unsafe {
            call!(
                device,
                hipIpcOpenMemHandle(&mut address, handle, hipIpcMemLazyEnablePeerAccess)
            )
        }?;
        let memory = Self::own(device, address, Origin::OtherProcess);
        let (mut start, mut size) = (null_mut(), 0);
        // SAFETY: HIP knows the address, and the other pointers are to locals.
        unsafe {
            call!(
                device,
                hipMemGetAddressRange(&mut start, &mut size, address)
            )
        }?;
        Ok((memory, size - (address.addr() - start.addr())))
    }

    pub fn export(&self) -> Result<IpcHandle> {
        let (mut handle, address) = (
            hipIpcMemHandle_t { reserved: [0; 64] },
            self.address as *mut c_void,
        );
        // SAFETY: HIP knows the address, and the other pointer is to a local.
        unsafe { call!(self.device, hipIpcGetMemHandle(&mut handle, address)) }?;
        Ok(handle.reserved)
    }

    fn own(device: Device, address: *mut c_void, origin: Origin) -> Self {
        Self {
            device,
            address: address as u64,
            device_address: address as u64,
            origin,
        }
    }

    /// Asks where the device sees this host memory.
    fn mapped(mut self) -> Result<Self> {
        let (mut mapped, host) = (null_mut(), self.address as *mut c_void);
        // SAFETY: HIP knows the host address, and the other pointer is to a local.
        unsafe { call!(self.device, hipHostGetDevicePointer(&mut mapped, host, 0)) }?;
        self.device_address = mapped as u64;
        Ok(self)
    }

    /// The host's address of host memory, and the device's of any other.
    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn device_address(&self) -> u64 {
        self.device_address
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let address = self.address as *mut c_void;
        // SAFETY: This is the last use of the memory, and HIP waits for the device first. For a
        // mapping it does not, so its owner has.
        unsafe {
            match self.origin {
                Origin::Device => release!(self.device, hipFree(address)),
                Origin::Mapping { size } => release!(self.device, hipMemUnmap(address, size)),
                Origin::OtherProcess => release!(self.device, hipIpcCloseMemHandle(address)),
                Origin::Host => release!(self.device, hipHostFree(address)),
                Origin::Registration => release!(self.device, hipHostUnregister(address)),
            }
        }
    }
}
