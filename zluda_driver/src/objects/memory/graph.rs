//! The memory of allocation nodes.
//!
//! An allocation node's address never changes, so its block is obtained with the node. It is kept
//! for as long as a node has it, or the program has it from a launch and has not freed it.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use cuda_sys::*;
use parking_lot::Mutex;

use super::{Allocation, MemoryKind, Owner, Pointer, Source, obtain_memory};
use crate::error::{Error, Result, require};
use crate::hip;
use crate::objects::device::Device;
use crate::objects::stream::Stream;

/// By the device's index.
static USAGE: Mutex<BTreeMap<usize, Usage>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Usage {
    current: usize,
    /// A program can reset each of the two marks alone.
    used_high: usize,
    reserved_high: usize,
}

pub struct GraphBlock {
    pub allocation: Arc<Allocation>,
    /// The identifier of the graph that allocates it.
    pub(in crate::objects) graph: u32,
    pub(in crate::objects) fate: Mutex<Fate>,
    life: Mutex<Life>,
}

/// What the free nodes so far do with a block.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::objects) enum Fate {
    Open,
    /// The index of a node in the block's own graph.
    FreedByNode(usize),
    FreedElsewhere,
}

enum Life {
    /// Between an allocation and its free, a block keeps itself.
    Allocated { _block: Arc<GraphBlock> },
    /// With the point of the free, since the next launch may be another executable's.
    Free(Option<hip::Event>),
}

impl GraphBlock {
    pub(in crate::objects) fn new(
        graph: u32,
        device: &'static Device,
        size: usize,
    ) -> Result<Arc<Self>> {
        let memory = obtain_memory(device, size, hip::Memory::on_device)?.into();
        let owner = Owner::without_context(device);
        device.with_usage(|usage| {
            usage.current += size;
            usage.used_high = usage.used_high.max(usage.current);
            usage.reserved_high = usage.reserved_high.max(usage.current);
        });
        Ok(Arc::new_cyclic(|block: &Weak<Self>| {
            let source = Source::Graph(block.clone());
            Self {
                allocation: Allocation::insert(owner, MemoryKind::Device, size, memory, source),
                graph,
                fate: Mutex::new(Fate::Open),
                life: Mutex::new(Life::Free(None)),
            }
        }))
    }

    pub fn at(address: u64) -> Option<Arc<Self>> {
        let pointer = Pointer::find(address).filter(|pointer| pointer.offset == 0)?;
        match &pointer.allocation.source {
            Source::Graph(block) => block.upgrade(),
            _ => None,
        }
    }

    /// Whether an allocation fits, and wastes at most half of the block.
    pub(in crate::objects) fn suits(&self, device: &Device, size: usize) -> bool {
        self.allocation.device.index == device.index
            && (size..=size.saturating_mul(2)).contains(&self.allocation.size)
    }

    pub(in crate::objects) fn is_allocated(&self) -> bool {
        matches!(*self.life.lock(), Life::Allocated { .. })
    }

    pub(in crate::objects) fn allocate(self: &Arc<Self>, stream: &Stream) -> Result {
        let allocated = Life::Allocated {
            _block: self.clone(),
        };
        let before = std::mem::replace(&mut *self.life.lock(), allocated);
        match before {
            Life::Free(Some(freed)) => stream.hip.wait_for(&freed)?,
            Life::Free(None) => {}
            // The executable frees its memory by itself at each launch.
            Life::Allocated { .. } => self.allocation.end_life(Some(stream))?,
        }
        self.allocation.begin_life(Some(stream))
    }

    /// Frees the block when the present work of `stream` is done, or else at once.
    pub fn free(self: &Arc<Self>, stream: Option<&Stream>) -> Result {
        self.allocation.end_life(stream)?;
        let freed = Life::Free(stream.map(Stream::mark).transpose()?);
        let mut life = self.life.lock();
        require(
            matches!(*life, Life::Allocated { .. }),
            "the graph's memory is not allocated",
        )?;
        *life = freed;
        Ok(())
    }
}

impl Drop for GraphBlock {
    /// HIP gets the memory back as a pool's surplus, so that nothing waits for the device here.
    fn drop(&mut self) {
        let allocation = &self.allocation;
        let shrink = |usage: &mut Usage| usage.current -= allocation.size;
        allocation.device.with_usage(shrink);
        // This fails only for memory that is unmapped, and nothing else unmaps a block.
        let _ = allocation.clone().give_back(None);
    }
}

impl Device {
    fn with_usage<T>(&self, action: impl FnOnce(&mut Usage) -> T) -> T {
        action(USAGE.lock().entry(self.index).or_default())
    }

    pub fn graph_memory(&self, attribute: CUgraphMem_attribute) -> Result<usize> {
        self.with_usage(|usage| match attribute {
            CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT | CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT => {
                Ok(usage.current)
            }
            CU_GRAPH_MEM_ATTR_USED_MEM_HIGH => Ok(usage.used_high),
            CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH => Ok(usage.reserved_high),
            _ => Err(Error::InvalidValue("unknown attribute")),
        })
    }

    pub fn reset_graph_memory(&self, attribute: CUgraphMem_attribute) -> Result {
        self.with_usage(|usage| {
            match attribute {
                CU_GRAPH_MEM_ATTR_USED_MEM_HIGH => usage.used_high = usage.current,
                CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH => usage.reserved_high = usage.current,
                _ => return Err(Error::InvalidValue("not a high-water mark")),
            }
            Ok(())
        })
    }
}
