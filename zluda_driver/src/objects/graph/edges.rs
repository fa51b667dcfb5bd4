//! The edges of a graph. A cycle is found only when the graph is instantiated.

use cuda_sys::*;
use rustc_hash::FxHashSet;

use super::{Entry, Graph, Node, State};
use crate::error::{Result, require};
use crate::objects::handle::Handle;

/// How early an edge lets its target start. We keep it, and always wait for the source's end.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct EdgeData {
    pub(super) from_port: u8,
    pub(super) programmatic: bool,
}

/// The other end of an edge, as a program names it.
#[derive(Clone, Copy)]
pub struct Dependency {
    pub node: Handle<Node>,
    pub data: EdgeData,
}

/// The other end of an edge, by its index.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub node: usize,
    pub data: EdgeData,
}

impl EdgeData {
    pub fn new(raw: &CUgraphEdgeData) -> Result<Self> {
        let (port, kind) = (u32::from(raw.from_port), u32::from(raw.type_));
        let known = port <= CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER
            && kind <= CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC.0
            && raw.to_port == 0
            && raw.reserved == [0; 5];
        require(known, "unknown edge data")?;
        let programmatic = kind == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC.0;
        require(
            programmatic || port != CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
            "the programmatic port needs a programmatic edge",
        )?;
        Ok(Self {
            from_port: raw.from_port,
            programmatic,
        })
    }

    pub fn raw(self) -> CUgraphEdgeData {
        CUgraphEdgeData {
            from_port: self.from_port,
            type_: self.programmatic.into(),
            ..Default::default()
        }
    }

    pub fn is_default(self) -> bool {
        self == Self::default()
    }

    fn check_ends(self, from: &Entry, to_kernel: bool) -> Result {
        let fits = self.is_default() || from.task.is_kernel() && (to_kernel || !self.programmatic);
        require(fits, "that edge data is only for kernel nodes")
    }
}

impl Graph {
    /// Each edge, as its source and its target.
    pub fn edges(&self) -> Result<Vec<(Dependency, Handle<Node>)>> {
        let state = self.state.lock();
        let mut edges = Vec::with_capacity(state.edges.len());
        for (_, entry) in state.live() {
            for edge in &entry.dependencies {
                edges.push((state.name(edge)?, entry.handle));
            }
        }
        Ok(edges)
    }

    /// Adds all the edges, or none.
    pub fn connect(&self, edges: &[(Dependency, Handle<Node>)]) -> Result {
        let mut state = self.state.lock();
        let edges = self.locate(edges)?;
        for &(from, to, data) in &edges {
            require(from != to, "a node cannot depend on itself")?;
            require(!state.edges.contains(&(from, to)), "the edge exists")?;
            data.check_ends(state.entry(from)?, state.entry(to)?.task.is_kernel())?;
        }
        for (from, to, data) in edges {
            state.link(from, to, data);
        }
        Ok(())
    }

    /// Removes all the edges, or none.
    pub fn disconnect(&self, edges: &[(Dependency, Handle<Node>)]) -> Result {
        let mut state = self.state.lock();
        let edges = self.locate(edges)?;
        for &(from, to, data) in &edges {
            state.forbid_memory_nodes()?;
            let mut present = state.entry(to)?.dependencies.iter();
            let exists = present.any(|edge| edge.node == from && edge.data == data);
            require(exists, "there is no such edge")?;
        }
        for (from, to, _) in edges {
            state.unlink(from, to);
        }
        Ok(())
    }

    fn locate(
        &self,
        edges: &[(Dependency, Handle<Node>)],
    ) -> Result<Vec<(usize, usize, EdgeData)>> {
        let mut seen = FxHashSet::default();
        let locate = |(source, target): &(Dependency, Handle<Node>)| {
            let (from, to) = (self.index_of(source.node)?, self.index_of(*target)?);
            require(seen.insert((from, to)), "an edge is given twice")?;
            Ok((from, to, source.data))
        };
        edges.iter().map(locate).collect()
    }
}

impl Node {
    pub fn dependencies(&self) -> Result<Vec<Dependency>> {
        self.neighbours(|entry| &entry.dependencies)
    }

    pub fn dependents(&self) -> Result<Vec<Dependency>> {
        self.neighbours(|entry| &entry.dependents)
    }

    fn neighbours(&self, side: fn(&Entry) -> &Vec<Edge>) -> Result<Vec<Dependency>> {
        let graph = self.graph.get()?;
        let state = graph.state.lock();
        let edges = side(state.entry(self.index)?).iter();
        edges.map(|edge| state.name(edge)).collect()
    }
}

impl State {
    /// Checks the dependencies of a new node.
    pub(super) fn resolve(
        &self,
        graph: &Graph,
        dependencies: &[Dependency],
        to_kernel: bool,
    ) -> Result<Vec<Edge>> {
        let mut seen = FxHashSet::default();
        let resolve = |&Dependency { node, data }| {
            let node = graph.index_of(node)?;
            let is_new = dependencies.len() == 1 || seen.insert(node);
            require(is_new, "a dependency is given twice")?;
            data.check_ends(self.entry(node)?, to_kernel)?;
            Ok(Edge { node, data })
        };
        dependencies.iter().map(resolve).collect()
    }

    fn name(&self, edge: &Edge) -> Result<Dependency> {
        Ok(Dependency {
            node: self.entry(edge.node)?.handle,
            data: edge.data,
        })
    }

    pub(super) fn link(&mut self, from: usize, to: usize, data: EdgeData) {
        self.edges.insert((from, to));
        if let Ok(source) = self.entry_mut(from) {
            source.dependents.push(Edge { node: to, data });
        }
        if let Ok(target) = self.entry_mut(to) {
            target.dependencies.push(Edge { node: from, data });
        }
    }

    /// Either end may be gone already.
    pub(super) fn unlink(&mut self, from: usize, to: usize) {
        self.edges.remove(&(from, to));
        if let Ok(source) = self.entry_mut(from) {
            source.dependents.retain(|edge| edge.node != to);
        }
        if let Ok(target) = self.entry_mut(to) {
            target.dependencies.retain(|edge| edge.node != from);
        }
    }
}
