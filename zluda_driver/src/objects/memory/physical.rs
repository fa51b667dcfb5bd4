//! Device memory that has no address until it is mapped.

use std::ffi::c_int;
use std::sync::Arc;

use cuda_sys::*;
use parking_lot::Mutex;

use super::virtual_memory::GRANULARITY;
use super::{Location, pool};
use crate::error::{Error, Result, require};
use crate::hip;
use crate::objects::device::Device;
use crate::objects::driver::Driver;
use crate::objects::handle::{Handle, Object, object};
use crate::os;

pub struct Physical {
    pub handle: Handle<Self>,
    pub device: &'static Device,
    pub(super) size: usize,
    pub(super) hip: hip::PhysicalMemory,
    /// How it can be exported.
    pub handle_type: CUmemAllocationHandleType,
    uses: Mutex<Uses>,
}

object!(
    Physical,
    (),
    Error::InvalidValue("not a handle of physical memory")
);

/// The handle lasts while there is one of either, since a mapping can give it out again.
struct Uses {
    references: usize,
    mappings: usize,
}

impl Physical {
    /// The device that `properties` name, if we can give what they ask for.
    pub fn device_for(properties: &CUmemAllocationProp) -> Result<&'static Device> {
        require(
            properties.type_ == CU_MEM_ALLOCATION_TYPE_PINNED,
            "the type is not pinned memory",
        )?;
        let Location::Device(ordinal) = Location::new(properties.location)? else {
            return Err(Error::unsupported("virtual memory on the host"));
        };
        let device = Driver::get()?.device(ordinal)?;
        if !device.has_virtual_memory {
            return Err(Error::unsupported("virtual memory on this device"));
        }
        Ok(device)
    }

    /// Compression is a request that may go unmet, as the properties then show.
    pub fn create(size: usize, properties: &CUmemAllocationProp) -> Result<Arc<Self>> {
        let device = Self::device_for(properties)?;
        require(
            size != 0 && size.is_multiple_of(GRANULARITY),
            "the size is not a multiple of the granularity",
        )?;
        let handle_type = properties.requestedHandleTypes;
        let exportable =
            handle_type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && os::HAS_DESCRIPTORS;
        if handle_type != CU_MEM_HANDLE_TYPE_NONE && !exportable {
            return Err(Error::unsupported(
                "virtual memory with that type of handle",
            ));
        }
        let flags = properties.allocFlags;
        if flags.usage != 0 || flags.gpuDirectRDMACapable != 0 {
            return Err(Error::unsupported(
                "memory for tiles, decompression or RDMA",
            ));
        }
        let hip = pool::reclaiming(|| hip::PhysicalMemory::new(device.hip, size, exportable))?;
        Ok(Self::register(device, size, hip, handle_type))
    }

    pub fn export(&self) -> Result<c_int> {
        require(
            self.handle_type != CU_MEM_HANDLE_TYPE_NONE,
            "the memory was not created for sharing",
        )?;
        Ok(self.hip.export()?)
    }

    /// HIP does not tell which device the memory is on, so it counts as `device`'s.
    pub fn import(device: &'static Device, descriptor: c_int) -> Result<Arc<Self>> {
        let hip = hip::PhysicalMemory::import(device.hip, descriptor)?;
        let size = os::descriptor_size(descriptor)
            .ok_or(Error::InvalidValue("the descriptor has no size"))?;
        Ok(Self::register(device, size, hip, CU_MEM_HANDLE_TYPE_NONE))
    }

    fn register(
        device: &'static Device,
        size: usize,
        hip: hip::PhysicalMemory,
        handle_type: CUmemAllocationHandleType,
    ) -> Arc<Self> {
        let uses = Mutex::new(Uses {
            references: 1,
            mappings: 0,
        });
        Self::registry().insert(|handle| Self {
            handle,
            device,
            size,
            hip,
            handle_type,
            uses,
        })
    }

    pub fn properties(&self) -> CUmemAllocationProp {
        CUmemAllocationProp {
            type_: CU_MEM_ALLOCATION_TYPE_PINNED,
            requestedHandleTypes: self.handle_type,
            location: Location::raw_of(self.device.ordinal()),
            ..Default::default()
        }
    }

    pub fn retain(&self) {
        self.uses.lock().references += 1;
    }

    pub fn release(&self) -> Result {
        let mut uses = self.uses.lock();
        uses.references = uses.references.checked_sub(1).ok_or(Self::INVALID)?;
        self.retire_if_unused(&uses);
        Ok(())
    }

    pub(super) fn add_mapping(&self) {
        self.uses.lock().mappings += 1;
    }

    pub(super) fn remove_mapping(&self) {
        let mut uses = self.uses.lock();
        uses.mappings -= 1;
        self.retire_if_unused(&uses);
    }

    /// The caller still holds the object, so it is not dropped under the lock.
    fn retire_if_unused(&self, uses: &Uses) {
        if uses.references == 0 && uses.mappings == 0 {
            drop(self.handle.remove());
        }
    }
}
