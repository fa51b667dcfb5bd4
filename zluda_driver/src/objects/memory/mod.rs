//! Allocations, and the map of the unified address space that finds them.

mod advice;
mod location;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, RwLock};

use advice::Advice;
pub use advice::ManagedRange;
pub use location::Location;

use super::context::Context;
use super::device::Device;
use super::handle::Handle;
use super::unique_id;
use crate::error::{Error, Result, require};
use crate::hip;

/// The host's page size.
const PAGE: u64 = 4096;

/// Every allocation by its start. One that the device sees at another address is here twice.
static ADDRESS_SPACE: RwLock<BTreeMap<u64, Arc<Allocation>>> = RwLock::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryKind {
    Device,
    Managed,
    /// Host memory that we allocated, with the program's flags.
    Pinned(u32),
    /// Host memory of the program's own, with its flags.
    Registered(u32),
}

impl MemoryKind {
    pub fn is_host(self) -> bool {
        matches!(self, Self::Pinned(_) | Self::Registered(_))
    }
}

pub struct Allocation {
    pub id: u64,
    pub kind: MemoryKind,
    pub size: usize,
    pub device: &'static Device,
    /// None for a managed variable, which all contexts share.
    pub context: Option<Handle<Context>>,
    /// Whether a module owns the memory, so that the program may not free it.
    pub is_variable: bool,
    sync_memops: AtomicBool,
    advice: Mutex<Advice>,
    memory: hip::Memory,
}

/// An address, as an offset into its allocation.
pub struct Pointer {
    pub allocation: Arc<Allocation>,
    pub offset: u64,
}

/// Who an allocation is for.
#[derive(Clone, Copy)]
pub struct Owner {
    pub device: &'static Device,
    pub context: Option<Handle<Context>>,
    pub is_variable: bool,
}

impl From<&Context> for Owner {
    fn from(context: &Context) -> Self {
        Self {
            device: context.device,
            context: Some(context.handle),
            is_variable: false,
        }
    }
}

impl Allocation {
    pub fn on_device(owner: Owner, size: usize) -> Result<Arc<Self>> {
        Self::new(owner, MemoryKind::Device, size, hip::Memory::on_device)
    }

    pub fn managed(owner: Owner, size: usize) -> Result<Arc<Self>> {
        Self::new(owner, MemoryKind::Managed, size, hip::Memory::managed)
    }

    pub fn pinned(owner: Owner, size: usize, flags: u32) -> Result<Arc<Self>> {
        Self::new(owner, MemoryKind::Pinned(flags), size, hip::Memory::pinned)
    }

    /// # Safety
    ///
    /// The range must be host memory that stays valid until it is released.
    pub unsafe fn register(owner: Owner, start: u64, size: usize, flags: u32) -> Result<Arc<Self>> {
        let end = start.checked_add(size as u64);
        let end = end.ok_or(Error::InvalidValue("the range wraps around"))?;
        let overlaps = Pointer::find(start).is_some()
            || ADDRESS_SPACE.read().range(start..end).next().is_some();
        if overlaps {
            return Err(Error::AlreadyRegistered);
        }
        // SAFETY: The caller vouches for the range.
        let register = |device, size| unsafe { hip::Memory::registered(device, start, size) };
        Self::new(owner, MemoryKind::Registered(flags), size, register)
    }

    fn new(
        owner: Owner,
        kind: MemoryKind,
        size: usize,
        obtain: impl FnOnce(hip::Device, usize) -> Result<hip::Memory, hip::Error>,
    ) -> Result<Arc<Self>> {
        require(size != 0, "the size is zero")?;
        // HIP rounds a size up without checking for overflow.
        isize::try_from(size).map_err(|_| Error::OutOfMemory)?;
        let allocation = Arc::new(Self {
            id: unique_id(),
            kind,
            size,
            device: owner.device,
            context: owner.context,
            is_variable: owner.is_variable,
            sync_memops: AtomicBool::new(false),
            advice: Mutex::default(),
            memory: obtain(owner.device.hip, size)?,
        });
        let entries = allocation.starts().map(|start| (start, allocation.clone()));
        ADDRESS_SPACE.write().extend(entries);
        Ok(allocation)
    }

    /// The host's address of host memory, and the device's of any other.
    pub fn address(&self) -> u64 {
        self.memory.address()
    }

    pub fn device_address(&self) -> u64 {
        self.memory.device_address()
    }

    fn starts(&self) -> [u64; 2] {
        [self.address(), self.device_address()]
    }

    /// The allocation that starts at `address`, if it is the program's to free.
    pub fn starting_at(address: u64) -> Option<Arc<Self>> {
        let allocation = ADDRESS_SPACE.read().get(&address).cloned();
        allocation.filter(|found| found.address() == address && !found.is_variable)
    }

    /// Frees the memory once the work that may use it is done, and reports that work's fault.
    pub fn free(self: Arc<Self>) -> Result {
        self.device.hip.drain()?;
        self.unmap();
        Ok(())
    }

    /// Takes the allocation out of the map. The memory goes with the last reference.
    pub(in crate::objects) fn unmap(self: &Arc<Self>) {
        let mut space = ADDRESS_SPACE.write();
        for start in self.starts() {
            // We hold the memory, so no other allocation can have this address.
            space.remove(&start);
        }
    }

    /// Takes a context's allocations out of the map, and hands them over.
    pub(in crate::objects) fn unmap_all(context: Handle<Context>) -> Vec<Arc<Self>> {
        let mut space = ADDRESS_SPACE.write();
        let owned = space.extract_if(.., |_, allocation| allocation.context == Some(context));
        owned.map(|(_, allocation)| allocation).collect()
    }

    /// Whether a synchronous copy or fill of this memory always waits for its end.
    pub fn sync_memops(&self) -> bool {
        self.sync_memops.load(Ordering::Relaxed)
    }

    pub fn set_sync_memops(&self, value: bool) {
        self.sync_memops.store(value, Ordering::Relaxed);
    }
}

impl Pointer {
    pub fn find(address: u64) -> Option<Self> {
        let space = ADDRESS_SPACE.read();
        let (start, allocation) = space.range(..=address).next_back()?;
        let offset = address - start;
        (offset < allocation.size as u64).then(|| Self {
            allocation: allocation.clone(),
            offset,
        })
    }

    pub fn get(address: u64) -> Result<Self> {
        Self::find(address).ok_or(Error::InvalidValue("the address is in no allocation"))
    }

    pub fn address(&self) -> u64 {
        self.allocation.address() + self.offset
    }

    pub fn device_address(&self) -> u64 {
        self.allocation.device_address() + self.offset
    }

    pub fn require_room(&self, bytes: usize) -> Result {
        let room = self.allocation.size as u64 - self.offset;
        require(bytes as u64 <= room, "the range runs past its allocation")
    }
}
