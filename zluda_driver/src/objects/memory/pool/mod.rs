//! Stream-ordered allocation.
//!
//! Each allocation is a block of HIP's memory. Freeing it in a stream cannot call HIP, which would
//! wait for the whole device, so the pool keeps the block with an event that marks the free. That
//! stream can have it again at once, and any other when the event has passed.

mod attributes;
mod class;
mod current;
mod release;
mod sharing;

use std::collections::BTreeMap;
use std::sync::Arc;

use cuda_sys::*;
use parking_lot::Mutex;

pub use class::Class;
pub(super) use release::reclaiming;
pub use release::release_surplus;
pub use sharing::Sharing;

use super::{Allocation, Location, MemoryKind, Owner, Source, obtain_memory};
use crate::error::{Error, Result, require};
use crate::hip;
use crate::objects::device::{ALIGNMENT, Device};
use crate::objects::driver::Driver;
use crate::objects::handle::{Handle, Object, object};
use crate::objects::stream::Stream;
use crate::objects::unique_id;

/// Bounds the events that one allocation asks HIP about.
const CANDIDATES: usize = 32;

pub struct Pool {
    pub handle: Handle<Self>,
    pub class: Class,
    pub sharing: Sharing,
    /// Zero for no limit.
    max_size: usize,
    device: &'static Device,
    state: Mutex<State>,
}

object!(
    Pool,
    CUmemPoolHandle_st,
    Error::InvalidValue("not a memory pool")
);

#[derive(Default)]
struct State {
    /// By capacity, and then oldest first.
    blocks: BTreeMap<(usize, u64), Block>,
    reserved: Gauge,
    used: Gauge,
    release_threshold: usize,
    policies: attributes::Policies,
    /// What the program has set. The rest have the default.
    access: Vec<(Location, CUmemAccess_flags)>,
    /// Whether [`release_surplus`] knows of the pool.
    has_surplus: bool,
}

#[derive(Default)]
struct Gauge {
    current: usize,
    high: usize,
}

struct Block {
    memory: Arc<hip::Memory>,
    /// None if nothing uses the memory.
    freed: Option<Freed>,
}

pub(super) struct Freed {
    stream: u64,
    event: hip::Event,
}

impl Gauge {
    fn add(&mut self, bytes: usize) {
        self.current += bytes;
        self.high = self.high.max(self.current);
    }
}

impl Block {
    /// After a fault, no work uses any block.
    fn is_unused(&self) -> bool {
        self.freed
            .as_ref()
            .is_none_or(|freed| freed.event.is_done().unwrap_or(true))
    }
}

impl Pool {
    pub fn create(class: Class, max_size: usize, sharing: Sharing) -> Result<Arc<Self>> {
        require(
            !class.managed || max_size == 0,
            "a managed pool cannot have a limit",
        )?;
        let ordinal = class
            .location
            .map_or(0, |location| location.ordinal().max(0));
        let device = Driver::get()?.device(ordinal)?;
        Ok(Self::registry().insert(|handle| Self {
            handle,
            class,
            sharing,
            max_size,
            device,
            state: Mutex::default(),
        }))
    }

    /// Gives memory that the later work of `stream` can use.
    pub(in crate::objects) fn allocate(
        self: &Arc<Self>,
        size: usize,
        stream: &Stream,
    ) -> Result<u64> {
        let policies = self.state.lock().policies;
        let is_ready = |block: &Block| match &block.freed {
            Some(freed) if freed.stream != stream.id => policies.opportunistic && block.is_unused(),
            _ => true,
        };
        let (capacity, block) = match self.take(size, is_ready) {
            Some(found) => found,
            None => self.add_block(size, stream, policies.internal_dependencies)?,
        };
        self.state.lock().used.add(size);
        let source = Source::Pool(self.clone(), capacity);
        let allocation =
            Allocation::insert(self.owner(), self.class.kind(), size, block.memory, source);
        allocation.begin_life(Some(stream))?;
        Ok(allocation.address())
    }

    fn owner(&self) -> Owner {
        Owner::without_context(self.device)
    }

    /// The smallest `acceptable` block that wastes little. Under a limit, it may waste nothing.
    fn take(&self, size: usize, acceptable: impl Fn(&Block) -> bool) -> Option<(usize, Block)> {
        let waste = if self.max_size == 0 {
            size / 8 + ALIGNMENT
        } else {
            0
        };
        let blocks = &mut self.state.lock().blocks;
        let fitting = blocks.range((size, 0)..=(size.saturating_add(waste), u64::MAX));
        let key = *fitting
            .take(CANDIDATES)
            .find(|(_, block)| acceptable(block))?
            .0;
        Some((key.0, blocks.remove(&key)?))
    }

    fn add_block(&self, size: usize, stream: &Stream, may_wait: bool) -> Result<(usize, Block)> {
        if !self.reserve(size) {
            // At its limit, the pool makes the stream wait for a block, or else the host for all.
            if let Some((capacity, block)) = self.take(size, |_| may_wait) {
                if let Some(freed) = &block.freed {
                    stream.hip.wait_for(&freed.event)?;
                }
                return Ok((capacity, block));
            }
            self.release_all();
            self.reserve(size).then_some(()).ok_or(Error::OutOfMemory)?;
        }
        let obtain = match self.class.kind() {
            MemoryKind::Device => hip::Memory::on_device,
            MemoryKind::Managed => hip::Memory::managed,
            _ => hip::Memory::pinned,
        };
        let memory = obtain_memory(self.device, size, obtain);
        let reserved = &mut self.state.lock().reserved;
        reserved.current -= size;
        let memory = memory?.into();
        // Only now may the high-water mark rise.
        reserved.add(size);
        Ok((
            size,
            Block {
                memory,
                freed: None,
            },
        ))
    }

    /// Counts a new block against the limit, if there is room for it.
    fn reserve(&self, size: usize) -> bool {
        let reserved = &mut self.state.lock().reserved.current;
        let total = reserved
            .checked_add(size)
            .filter(|&total| self.max_size == 0 || total <= self.max_size);
        total.map(|total| *reserved = total).is_some()
    }

    /// A pool of no other use, which releases one plain allocation that was freed in a stream.
    fn adopting(allocation: &Allocation) -> Arc<Self> {
        let mut state = State::default();
        state.reserved.add(allocation.size);
        state.used.add(allocation.size);
        Arc::new(Self {
            handle: Handle::from_raw(std::ptr::null_mut()),
            class: Class {
                managed: allocation.kind == MemoryKind::Managed,
                ..Class::of(allocation.device)
            },
            sharing: Sharing::Private,
            max_size: 0,
            device: allocation.device,
            state: Mutex::new(state),
        })
    }
}

impl Allocation {
    /// Frees the memory when the present work of `stream` is done.
    pub(in crate::objects) fn free_in(self: Arc<Self>, stream: &Stream) -> Result {
        self.end_life(Some(stream))?;
        self.give_back(Some(Freed {
            stream: stream.id,
            event: stream.mark()?,
        }))
    }

    pub(super) fn give_back(self: Arc<Self>, freed: Option<Freed>) -> Result {
        self.claim()?;
        let (pool, capacity) = match &self.source {
            Source::Pool(pool, capacity) => (pool.clone(), *capacity),
            _ => (Pool::adopting(&self), self.size),
        };
        let block = Block {
            memory: self.memory.clone(),
            freed,
        };
        let mut state = pool.state.lock();
        state.used.current -= self.size;
        state.blocks.insert((capacity, unique_id()), block);
        pool.note_surplus(&mut state);
        Ok(())
    }
}
