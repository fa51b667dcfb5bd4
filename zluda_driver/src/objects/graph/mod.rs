//! Graphs of work, which are replayed as ordinary stream operations.
//!
//! A [`Graph`] is what a program edits or captures. An [`Executable`] has a snapshot of one, with
//! its nodes in an order that one stream can run. Nothing here recurses, over nodes or over child
//! graphs, and no two graphs are locked at once.

mod allocation;
mod attributes;
pub mod capture;
mod conditional;
mod dot;
mod edges;
mod executable;
mod kernel;
mod nesting;
mod node;
mod plan;
mod task;
mod update;
mod user_object;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use cuda_sys::*;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

pub use edges::{Dependency, EdgeData};
pub use executable::Executable;
pub use kernel::SavedLaunch;
pub use node::Node;
pub use task::{Action, Request, Task};
pub use update::Mismatch;
pub use user_object::UserObject;

use super::handle::{Handle, Object, object};
use crate::error::{Error, Result, require};
use attributes::Attributes;
use conditional::{Condition, Conditional};
use edges::Edge;
use user_object::Resource;

pub struct Graph {
    pub handle: Handle<Self>,
    pub id: u32,
    state: Mutex<State>,
}

object!(Graph, CUgraph_st, Error::InvalidValue("not a graph"));

#[derive(Default)]
struct State {
    /// By local identifier. A destroyed node leaves a gap.
    entries: Vec<Option<Entry>>,
    /// The two ends of each edge, to find a duplicate in constant time.
    edges: FxHashSet<(usize, usize)>,
    keeper: Keeper,
    is_being_captured: bool,
    conditions: Vec<Arc<Condition>>,
    /// With the number of references that the graph owns.
    resources: Vec<(Arc<Resource>, u64)>,
    /// In a clone, the node for each node of the original.
    clones: FxHashMap<Handle<Node>, Handle<Node>>,
    /// Whether there are allocation or free nodes, here or in a child.
    has_memory_nodes: bool,
    /// The other graphs' allocations that this one frees.
    foreign_frees: FxHashSet<u64>,
    /// Alive while a graph with memory nodes or conditions has its one executable.
    instance: Weak<()>,
}

/// Who decides when a graph ends.
#[derive(Clone, Copy, Default, PartialEq)]
enum Keeper {
    #[default]
    Program,
    Parent(Handle<Graph>),
}

#[derive(Clone)]
struct Entry {
    handle: Handle<Node>,
    task: Arc<Task>,
    attributes: Attributes,
    dependencies: Vec<Edge>,
    dependents: Vec<Edge>,
}

/// Graphs and executables share their identifiers, which are narrower than other objects'.
fn next_id() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Graph {
    pub fn create() -> Arc<Self> {
        Self::registry().insert(|handle| Self {
            handle,
            id: next_id(),
            state: Mutex::default(),
        })
    }

    pub fn add(
        &self,
        dependencies: &[Dependency],
        request: Request,
    ) -> Result<(Handle<Node>, Arc<Task>)> {
        match request {
            Request::Task(task) => {
                self.insert(dependencies, task.is_kernel(), |_, _| Ok(task.into()))
            }
            Request::Allocate { device, size } => {
                self.insert(dependencies, false, |state, edges| {
                    state.allocation(self, edges, device, size).map(Arc::new)
                })
            }
            Request::Free(address) => self.insert(dependencies, false, |state, _| {
                state.release(self, address).map(Arc::new)
            }),
            Request::Child { graph, moved } => {
                let child = self.adopt(&graph, moved)?;
                let added = self.insert(dependencies, false, |state, _| {
                    state.embed(&child).map(Arc::new)
                });
                added.inspect_err(|_| child.disown())
            }
            Request::Conditional {
                handle,
                kind,
                size,
                context,
            } => {
                let task = Arc::new(self.branch(handle, kind, size, context)?);
                let added = self.insert(dependencies, false, |_, _| Ok(task.clone()));
                if let (Err(_), Action::Conditional(conditional)) = (&added, &task.action) {
                    conditional.abandon();
                }
                added
            }
        }
    }

    /// Checks the dependencies, and then makes the node's task under the same lock.
    fn insert(
        &self,
        dependencies: &[Dependency],
        is_kernel: bool,
        make: impl FnOnce(&mut State, &[Edge]) -> Result<Arc<Task>>,
    ) -> Result<(Handle<Node>, Arc<Task>)> {
        let mut state = self.state.lock();
        let edges = state.resolve(self, dependencies, is_kernel)?;
        let task = make(&mut state, &edges)?;
        Ok((state.push(self, task.clone(), edges), task))
    }

    pub fn nodes(&self) -> Vec<Handle<Node>> {
        let state = self.state.lock();
        state.live().map(|(_, entry)| entry.handle).collect()
    }

    pub fn roots(&self) -> Vec<Handle<Node>> {
        let state = self.state.lock();
        let roots = state.live().filter(|(_, e)| e.dependencies.is_empty());
        roots.map(|(_, entry)| entry.handle).collect()
    }

    fn index_of(&self, node: Handle<Node>) -> Result<usize> {
        let node = node.get()?;
        require(node.graph == self.handle, "the node is in another graph")?;
        Ok(node.index)
    }
}

impl State {
    fn live(&self) -> impl Iterator<Item = (usize, &Entry)> {
        let entries = self.entries.iter().enumerate();
        entries.filter_map(|(index, entry)| Some((index, entry.as_ref()?)))
    }

    fn entry(&self, index: usize) -> Result<&Entry> {
        let entry = self.entries.get(index).and_then(Option::as_ref);
        entry.ok_or(Node::INVALID)
    }

    fn entry_mut(&mut self, index: usize) -> Result<&mut Entry> {
        let entry = self.entries.get_mut(index).and_then(Option::as_mut);
        entry.ok_or(Node::INVALID)
    }

    fn push(&mut self, graph: &Graph, task: Arc<Task>, dependencies: Vec<Edge>) -> Handle<Node> {
        let index = self.entries.len();
        let handle = Node::register(graph.handle, index);
        self.entries.push(Some(Entry {
            handle,
            attributes: Attributes::of(&task),
            task,
            dependencies: Vec::with_capacity(dependencies.len()),
            dependents: Vec::new(),
        }));
        for edge in dependencies {
            self.link(edge.node, index, edge.data);
        }
        handle
    }

    fn forbid_memory_nodes(&self) -> Result {
        require(
            !self.has_memory_nodes,
            "the graph has allocation or free nodes",
        )
    }
}
