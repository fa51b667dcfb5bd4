//! Allocations, and the map of the unified address space that finds them.

mod address_space;
mod advice;
mod graph;
pub mod ipc;
mod locality;
mod location;
pub mod physical;
mod pointer;
pub mod pool;
mod scratch;
pub mod virtual_memory;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock, RwLockWriteGuard};

use address_space::AddressSpace;
use advice::Advice;
pub use advice::ManagedRange;
pub(super) use graph::Fate;
pub use graph::GraphBlock;
pub(super) use locality::is_in_memory_of;
pub use location::Location;
pub use pointer::Pointer;
pub use pool::Pool;
pub(super) use scratch::Scratch;

use super::context::Context;
use super::device::Device;
use super::handle::Handle;
use super::stream::Stream;
use super::unique_id;
use crate::diagnosis::Sanitizer;
use crate::error::{Error, Result, require};
use crate::hip;

/// The host's page size.
const PAGE: u64 = 4096;

/// Every allocation. One that the device sees at another address is here twice.
static ADDRESS_SPACE: RwLock<AddressSpace<Arc<Allocation>>> = RwLock::new(AddressSpace::new());
/// How often it has been locked for a change.
static ADDRESS_SPACE_CHANGES: AtomicU64 = AtomicU64::new(0);

fn change_address_space() -> RwLockWriteGuard<'static, AddressSpace<Arc<Allocation>>> {
    let space = ADDRESS_SPACE.write();
    ADDRESS_SPACE_CHANGES.fetch_add(1, Ordering::Release);
    space
}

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
    /// Copied from `memory`, which saves a look-up one miss of the cache.
    address: u64,
    pub device: &'static Device,
    /// None for what outlives every context: managed variables, mappings, and pools' and graphs' memory.
    pub context: Option<Handle<Context>>,
    /// Whether the memory is a variable's, an array's or our own, which the program may not free.
    pub is_internal: bool,
    sync_memops: AtomicBool,
    advice: Mutex<Advice>,
    // Before `source`, which may own what the memory is made of.
    memory: Arc<hip::Memory>,
    pub source: Source,
}

/// Where an allocation came from, which says how it is released.
pub enum Source {
    Plain,
    /// A block of this capacity.
    Pool(Arc<Pool>, usize),
    Mapping(virtual_memory::Mapping),
    Graph(Weak<GraphBlock>),
    OtherProcess,
}

/// Who an allocation is for.
#[derive(Clone, Copy)]
pub struct Owner {
    pub device: &'static Device,
    pub context: Option<Handle<Context>>,
    pub is_internal: bool,
}

impl Owner {
    /// For memory that outlives every context.
    fn without_context(device: &'static Device) -> Self {
        Self {
            device,
            context: None,
            is_internal: false,
        }
    }
}

impl From<&Context> for Owner {
    fn from(context: &Context) -> Self {
        Self {
            device: context.device,
            context: Some(context.handle),
            is_internal: false,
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
        if ADDRESS_SPACE.read().overlaps(start..end) {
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
        obtain: impl Fn(hip::Device, usize) -> Result<hip::Memory, hip::Error>,
    ) -> Result<Arc<Self>> {
        let memory = obtain_memory(owner.device, size, obtain)?;
        let allocation = Self::insert(owner, kind, size, memory.into(), Source::Plain);
        allocation
            .begin_life(None)
            .inspect_err(|_| _ = allocation.unmap())?;
        Ok(allocation)
    }

    /// Tells the sanitizer that the program has the memory from now on, or from this point of `stream`.
    fn begin_life(&self, stream: Option<&Stream>) -> Result {
        Sanitizer::get().map_or(Ok(()), |it| it.allocated(self, stream.map(|it| &it.hip)))
    }

    fn end_life(&self, stream: Option<&Stream>) -> Result {
        Sanitizer::get().map_or(Ok(()), |it| it.freed(self, stream.map(|it| &it.hip)))
    }

    fn insert(
        owner: Owner,
        kind: MemoryKind,
        size: usize,
        memory: Arc<hip::Memory>,
        source: Source,
    ) -> Arc<Self> {
        let allocation = Arc::new(Self {
            id: unique_id(),
            kind,
            size,
            address: memory.address(),
            device: owner.device,
            context: owner.context,
            is_internal: owner.is_internal,
            sync_memops: AtomicBool::new(false),
            advice: Mutex::default(),
            memory,
            source,
        });
        let mut space = change_address_space();
        for start in allocation.starts() {
            space.insert(start..start + size as u64, &allocation);
        }
        allocation
    }

    /// The host's address of host memory, and the device's of any other.
    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn device_address(&self) -> u64 {
        self.memory.device_address()
    }

    fn starts(&self) -> impl Iterator<Item = u64> + use<> {
        let other = Some(self.device_address()).filter(|&other| other != self.address());
        other.into_iter().chain([self.address()])
    }

    /// The size of the allocation that starts at `address`, without a reference to it.
    pub fn size_at(address: u64) -> Option<usize> {
        let space = ADDRESS_SPACE.read();
        let (allocation, offset) = space.find(address)?;
        (offset == 0).then_some(allocation.size)
    }

    /// The plain allocation that starts at `address`, if it is the program's to free.
    pub fn starting_at(address: u64) -> Option<Arc<Self>> {
        let allocation = Pointer::find(address).map(|pointer| pointer.allocation);
        allocation.filter(|found| {
            found.address() == address
                && !found.is_internal
                && matches!(found.source, Source::Plain)
        })
    }

    /// The allocation at `address`, if `cuMemFree` and `cuMemFreeAsync` take it.
    pub fn freeable_at(address: u64) -> Result<Arc<Self>> {
        let found = Pointer::find(address).filter(|pointer| pointer.offset == 0);
        let pooled = found
            .map(|pointer| pointer.allocation)
            .filter(|found| matches!(found.source, Source::Pool(..)));
        pooled
            .or_else(|| Self::starting_at(address).filter(|found| !found.kind.is_host()))
            .ok_or(Error::InvalidValue("no device allocation starts there"))
    }

    /// Frees the memory once the work that may use it is done, and reports that work's fault. A
    /// pool's memory is free at once, since the program vouches that nothing uses it.
    pub fn free(self: Arc<Self>) -> Result {
        if matches!(self.source, Source::Pool(..)) {
            self.end_life(None)?;
            return self.give_back(None);
        }
        self.device.hip.drain()?;
        self.end_life(None)?;
        self.claim()
    }

    /// Unmaps an allocation that the program frees, which only one of its threads may do.
    fn claim(self: &Arc<Self>) -> Result {
        require(self.unmap(), "the memory was freed twice")
    }

    /// Takes the allocation out of the map, if it is there. The memory goes with the last reference.
    pub(in crate::objects) fn unmap(self: &Arc<Self>) -> bool {
        let mut space = change_address_space();
        // A pool may have given the address to another allocation.
        let is_mapped = space
            .find(self.address())
            .is_some_and(|(found, _)| Arc::ptr_eq(found, self));
        if is_mapped {
            for start in self.starts() {
                space.remove(start);
            }
        }
        is_mapped
    }

    /// Takes a context's allocations out of the map, and hands them over.
    pub(in crate::objects) fn unmap_all(context: Handle<Context>) -> Vec<Arc<Self>> {
        let is_owned = |allocation: &Arc<Self>| allocation.context == Some(context);
        let allocations = change_address_space().extract(is_owned);
        Sanitizer::get().inspect(|sanitizer| sanitizer.abandoned(&allocations));
        allocations
    }

    /// Whether a synchronous copy or fill of this memory always waits for its end.
    pub fn sync_memops(&self) -> bool {
        self.sync_memops.load(Ordering::Relaxed)
    }

    pub fn set_sync_memops(&self, value: bool) {
        self.sync_memops.store(value, Ordering::Relaxed);
    }
}

/// Asks HIP for memory. If there is none, the pools give up what they keep, and it is asked again.
fn obtain_memory(
    device: &Device,
    size: usize,
    obtain: impl Fn(hip::Device, usize) -> Result<hip::Memory, hip::Error>,
) -> Result<hip::Memory> {
    require(size != 0, "the size is zero")?;
    pool::reclaiming(|| obtain(device.hip, size))
}
