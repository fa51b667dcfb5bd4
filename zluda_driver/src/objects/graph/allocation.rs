//! Making allocation and free nodes.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Action, Edge, Graph, Keeper, State, Task};
use crate::error::{Error, Result, require};
use crate::objects::device::Device;
use crate::objects::memory::{Fate, GraphBlock};

/// Bounds the ancestors that one allocation searches for memory, which keeps building linear.
const SEARCHED_ANCESTORS: usize = 256;

impl State {
    pub(super) fn allow_memory_nodes(&self) -> Result {
        require(
            !matches!(self.keeper, Keeper::Parent(_)),
            "a child graph cannot get allocation or free nodes",
        )
    }

    pub(super) fn allocation(
        &mut self,
        graph: &Graph,
        dependencies: &[Edge],
        device: &'static Device,
        size: usize,
    ) -> Result<Task> {
        self.allow_memory_nodes()?;
        require(size != 0, "the size is zero")?;
        let block = match self.reuse(dependencies, device, size) {
            Some(block) => block,
            None => GraphBlock::new(graph.id, device, size)?,
        };
        self.has_memory_nodes = true;
        Ok(Task::anywhere(Action::Allocate { block, size }))
    }

    /// Takes a block that an ancestor frees. It stays an ancestor, since no edge can be removed.
    fn reuse(
        &self,
        dependencies: &[Edge],
        device: &Device,
        size: usize,
    ) -> Option<Arc<GraphBlock>> {
        let mut pending: VecDeque<_> = dependencies.iter().map(|edge| edge.node).collect();
        let mut seen = FxHashSet::default();
        for _ in 0..SEARCHED_ANCESTORS {
            let index = pending.pop_front()?;
            if !seen.insert(index) {
                continue;
            }
            let entry = self.entry(index).ok()?;
            if let Action::Free { block, foreign } = &entry.task.action
                && !foreign
                && block.suits(device, size)
            {
                let mut fate = block.fate.lock();
                if *fate == Fate::FreedByNode(index) {
                    *fate = Fate::Open;
                    return Some(block.clone());
                }
            }
            let earlier = entry.dependencies.iter().take(SEARCHED_ANCESTORS);
            pending.extend(earlier.map(|edge| edge.node));
        }
        None
    }

    pub(super) fn release(&mut self, graph: &Graph, address: u64) -> Result<Task> {
        self.allow_memory_nodes()?;
        let block = GraphBlock::at(address);
        let block = block.ok_or(Error::InvalidValue("no allocation node has that address"))?;
        let foreign = block.graph != graph.id;
        let mut fate = block.fate.lock();
        *fate = match *fate {
            Fate::Open if !foreign => Fate::FreedByNode(self.entries.len()),
            Fate::Open | Fate::FreedElsewhere if foreign && self.foreign_frees.insert(address) => {
                Fate::FreedElsewhere
            }
            _ => return Err(Error::InvalidValue("another node frees that allocation")),
        };
        drop(fate);
        self.has_memory_nodes = true;
        Ok(Task::anywhere(Action::Free { block, foreign }))
    }
}
