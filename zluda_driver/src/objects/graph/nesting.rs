//! A graph together with its child graphs: adopting, cloning and destroying them.

use std::sync::Arc;

use super::{Action, Entry, Graph, Keeper, Node, State, Task};
use crate::error::{Error, Result, require};
use crate::objects::handle::Handle;

/// A graph that is about to become a child node.
pub(super) struct Adopted {
    graph: Arc<Graph>,
    moved: bool,
    has_memory_nodes: bool,
}

impl Adopted {
    /// Undoes the adoption.
    pub fn disown(&self) {
        match self.moved {
            true => self.graph.state.lock().keeper = Keeper::Program,
            false => Graph::dismantle(self.graph.handle),
        }
    }
}

impl State {
    pub(super) fn embed(&mut self, child: &Adopted) -> Result<Task> {
        if child.has_memory_nodes {
            self.allow_memory_nodes()?;
            self.has_memory_nodes = true;
        }
        Ok(Task::anywhere(Action::Child(child.graph.handle)))
    }

    pub(super) fn require_independent(&self) -> Result {
        require(
            self.keeper == Keeper::Program && !self.is_being_captured,
            "the graph belongs to a capture or to another graph",
        )
    }
}

impl Graph {
    pub(super) fn adopt(&self, child: &Arc<Self>, moved: bool) -> Result<Adopted> {
        let graph = match moved {
            true => child.clone(),
            false => child.duplicate()?,
        };
        require(
            !moved || self.outermost()? != graph.handle,
            "a graph cannot contain itself",
        )?;
        let mut state = graph.state.lock();
        state.require_independent()?;
        require(
            state.instance.strong_count() == 0,
            "the graph has its one executable",
        )?;
        state.keeper = Keeper::Parent(self.handle);
        let has_memory_nodes = state.has_memory_nodes;
        drop(state);
        Ok(Adopted {
            graph,
            moved,
            has_memory_nodes,
        })
    }

    pub(super) fn create_child(&self) -> Arc<Self> {
        let child = Self::create();
        child.state.lock().keeper = Keeper::Parent(self.handle);
        child
    }

    fn outermost(&self) -> Result<Handle<Self>> {
        let mut graph = self.handle;
        loop {
            let keeper = graph.get()?.state.lock().keeper;
            match keeper {
                Keeper::Parent(parent) => graph = parent,
                _ => return Ok(graph),
            }
        }
    }

    pub fn duplicate(&self) -> Result<Arc<Self>> {
        let clone = Self::create();
        let mut pending = vec![(self.handle, clone.clone())];
        while let Some((original, copy)) = pending.pop() {
            let filled = original
                .get()
                .and_then(|g| copy.fill_from(&g, &mut pending));
            filled.inspect_err(|_| Self::dismantle(clone.handle))?;
        }
        Ok(clone)
    }

    /// Copies one graph, and leaves its children `pending`.
    fn fill_from(&self, original: &Self, pending: &mut Vec<(Handle<Self>, Arc<Self>)>) -> Result {
        let source = original.state.lock();
        source.forbid_memory_nodes()?;
        let is_conditional = |entry: &Entry| matches!(entry.task.action, Action::Conditional(_));
        require(
            source.conditions.is_empty() && !source.live().any(|(_, entry)| is_conditional(entry)),
            "a graph with conditions cannot be cloned",
        )?;
        let mut entries: Vec<Option<Entry>> = source.entries.clone();
        let (edges, resources) = (source.edges.clone(), source.resources.clone());
        drop(source);

        let mut clones = rustc_hash::FxHashMap::default();
        for (index, entry) in entries.iter_mut().enumerate() {
            let Some(entry) = entry else { continue };
            let handle = Node::register(self.handle, index);
            clones.insert(std::mem::replace(&mut entry.handle, handle), handle);
            if let Action::Child(child) = entry.task.action {
                let copy = self.create_child();
                entry.task = Task::anywhere(Action::Child(copy.handle)).into();
                pending.push((child, copy));
            }
        }
        let mut state = self.state.lock();
        (state.entries, state.edges) = (entries, edges);
        (state.resources, state.clones) = (resources, clones);
        Ok(())
    }

    pub fn clone_of(&self, original: &Node) -> Result<Handle<Node>> {
        let found = self.state.lock().clones.get(&original.handle).copied();
        let found = found.filter(|clone| clone.get().is_ok());
        found.ok_or(Error::InvalidValue("the graph has no clone of that node"))
    }

    pub fn destroy(&self) -> Result {
        self.state.lock().require_independent()?;
        Self::dismantle(self.handle);
        Ok(())
    }

    /// Makes the handles of a graph, its nodes and its children stale.
    pub(super) fn dismantle(graph: Handle<Self>) {
        let mut pending = vec![graph];
        while let Some(graph) = pending.pop() {
            let Ok(graph) = graph.remove() else { continue };
            let state = std::mem::take(&mut *graph.state.lock());
            for (_, entry) in state.live() {
                drop(entry.handle.remove());
                pending.extend(entry.task.children());
            }
        }
    }
}
