//! A node, as a program names it: a place in its graph.

use std::sync::Arc;

use cuda_sys::*;

use super::{Action, Entry, Graph, Request, Task};
use crate::error::{Error, Result, require};
use crate::objects::handle::{Handle, Object, object};

pub struct Node {
    pub handle: Handle<Self>,
    pub graph: Handle<Graph>,
    pub index: usize,
}

object!(Node, CUgraphNode_st, Error::InvalidValue("not a node"));

impl Node {
    pub(super) fn register(graph: Handle<Graph>, index: usize) -> Handle<Self> {
        let create = |handle| Self {
            handle,
            graph,
            index,
        };
        Self::registry().insert(create).handle
    }

    pub(super) fn with_entry<T>(&self, action: impl FnOnce(&mut Entry) -> Result<T>) -> Result<T> {
        action(self.graph.get()?.state.lock().entry_mut(self.index)?)
    }

    pub fn task(&self) -> Result<Arc<Task>> {
        self.with_entry(|entry| Ok(entry.task.clone()))
    }

    /// Replaces the node's parameters with others of the same type.
    pub fn set(&self, request: Request) -> Result {
        let present = self.task()?;
        request.require_type_of(&present)?;
        let task = match request {
            Request::Task(task) => task,
            Request::Child { graph, moved } => {
                let parent = self.graph.get()?;
                if let Action::Child(child) = present.action {
                    child.get()?.state.lock().forbid_memory_nodes()?;
                }
                let child = parent.adopt(&graph, moved)?;
                let task = parent.state.lock().embed(&child);
                task.inspect_err(|_| child.disown())?
            }
            _ => return Err(Request::fixed()),
        };
        let old = self.with_entry(|entry| Ok(std::mem::replace(&mut entry.task, task.into())))?;
        old.children().iter().copied().for_each(Graph::dismantle);
        Ok(())
    }

    pub fn destroy(&self) -> Result {
        let graph = self.graph.get()?;
        let mut state = graph.state.lock();
        state.forbid_memory_nodes()?;
        require(!state.is_being_captured, "the graph is being captured")?;
        let entry = state.entries.get_mut(self.index).and_then(Option::take);
        let entry = entry.ok_or(Self::INVALID)?;
        for edge in &entry.dependencies {
            state.unlink(edge.node, self.index);
        }
        for edge in &entry.dependents {
            state.unlink(self.index, edge.node);
        }
        drop(state);
        entry
            .task
            .children()
            .iter()
            .copied()
            .for_each(Graph::dismantle);
        self.handle.remove().map(drop)
    }
}
