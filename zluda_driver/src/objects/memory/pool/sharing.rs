//! Pools that other processes can import.
//!
//! Each block is a whole allocation of HIP's, so it travels by its own handle. The pool's file
//! descriptor only says which device the memory is on.

use std::ffi::c_int;
use std::sync::Arc;

use cuda_sys::*;

use super::{Class, MemoryKind, Pool, Source};
use crate::error::{Error, Result, require};
use crate::hip::IpcHandle;
use crate::objects::device::Device;
use crate::objects::driver::Driver;
use crate::objects::handle::Object;
use crate::objects::memory::{Pointer, ipc};
use crate::os;

/// Ends in the format's version. The device's UUID follows.
const MAGIC: [u8; 16] = *b"zluda pool    v1";
const NOT_EXPORTABLE: &str = "the pool was not created for sharing";

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    Private,
    Exportable,
    /// It holds another process's allocations, and makes none.
    Imported,
}

impl Sharing {
    pub fn new(class: Class, handle_types: CUmemAllocationHandleType) -> Result<Self> {
        if handle_types == CU_MEM_HANDLE_TYPE_NONE {
            return Ok(Self::Private);
        }
        require(
            class.kind() == MemoryKind::Device,
            "only device memory can be shared",
        )?;
        match handle_types == Self::Exportable.handle_type() {
            true => Ok(Self::Exportable),
            false => Err(Error::unsupported("a pool with that type of handle")),
        }
    }

    pub fn handle_type(self) -> CUmemAllocationHandleType {
        match self == Self::Exportable && os::HAS_DESCRIPTORS {
            true => CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
            false => CU_MEM_HANDLE_TYPE_NONE,
        }
    }
}

fn ticket(device: &Device) -> Vec<u8> {
    [MAGIC, device.uuid().bytes.map(|byte| byte as u8)].concat()
}

impl Pool {
    pub fn export(&self) -> Result<c_int> {
        require(self.sharing == Sharing::Exportable, NOT_EXPORTABLE)?;
        os::descriptor_holding(&ticket(self.device)).or(Err(Error::OutOfMemory))
    }

    pub fn import(descriptor: c_int) -> Result<Arc<Self>> {
        let bytes = os::read_descriptor::<32>(descriptor).unwrap_or_default();
        let mut devices = Driver::get()?.devices.iter();
        let device = devices.find(|device| ticket(device) == bytes);
        let device = device.ok_or(Error::InvalidValue("that is no pool of a visible device"))?;
        Self::create(Class::of(device), 0, Sharing::Imported)
    }

    pub fn require_own(&self) -> Result {
        require(
            self.sharing != Sharing::Imported,
            "an imported pool cannot allocate",
        )
    }

    pub fn export_allocation(address: u64) -> Result<IpcHandle> {
        let Pointer { allocation, offset } = Pointer::get(address)?;
        let Source::Pool(pool, _) = &allocation.source else {
            return Err(Error::InvalidValue("the memory is not a pool's"));
        };
        require(pool.sharing == Sharing::Exportable, NOT_EXPORTABLE)?;
        require(offset == 0, "no allocation starts there")?;
        Ok(allocation.memory.export()?)
    }

    pub fn import_allocation(self: &Arc<Self>, handle: IpcHandle) -> Result<u64> {
        require(
            self.sharing == Sharing::Imported,
            "the pool was not imported",
        )?;
        // The exporter reuses blocks, and HIP has one mapping for a handle: close those that are free.
        let imported = Self::registry()
            .iter()
            .filter(|pool| pool.sharing == Sharing::Imported);
        imported.for_each(|pool| pool.release_all());
        ipc::open_once(self.owner(), handle, |size| {
            let mut state = self.state.lock();
            state.reserved.add(size);
            state.used.add(size);
            Source::Pool(self.clone(), size)
        })
    }
}
