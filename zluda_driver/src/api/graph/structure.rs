//! Graphs as a whole, and their nodes and edges whatever the nodes do.

use std::ptr::null;

use super::lists::{dependencies, give_dependencies, give_nodes};
use crate::api::prelude::*;
use crate::objects::graph::{Dependency, Graph, Node};

type Nodes = Option<Out<CUgraphNode>>;
type Data = Option<Out<CUgraphEdgeData>>;

pub fn cuGraphCreate(_: &Driver, graph: Out<CUgraph>, flags: c_uint) -> Result {
    require_flags(flags, 0)?;
    graph.finish(Graph::create().handle.raw())
}

pub fn cuGraphDestroy(_: &Driver, graph: Arc<Graph>) -> Result {
    graph.destroy()
}

pub fn cuGraphDestroyNode(_: &Driver, node: Arc<Node>) -> Result {
    node.destroy()
}

pub fn cuGraphClone(_: &Driver, clone: Out<CUgraph>, original: Arc<Graph>) -> Result {
    clone.finish(original.duplicate()?.handle.raw())
}

pub fn cuGraphNodeFindInClone(
    _: &Driver,
    found: Out<CUgraphNode>,
    original: Arc<Node>,
    clone: Arc<Graph>,
) -> Result {
    found.finish(clone.clone_of(&original)?.raw())
}

pub fn cuGraphGetId(_: &Driver, graph: Arc<Graph>, id: Out<c_uint>) -> Result {
    id.finish(graph.id)
}

pub fn cuGraphNodeGetType(_: &Driver, node: Arc<Node>, kind: Out<CUgraphNodeType>) -> Result {
    kind.finish(node.task()?.kind())
}

pub fn cuGraphNodeGetContainingGraph(_: &Driver, node: Arc<Node>, graph: Out<CUgraph>) -> Result {
    graph.finish(node.graph.raw())
}

pub fn cuGraphNodeGetLocalId(_: &Driver, node: Arc<Node>, id: Out<c_uint>) -> Result {
    id.finish(node.index as c_uint)
}

pub fn cuGraphNodeGetToolsId(_: &Driver, node: Arc<Node>, id: Out<u64>) -> Result {
    id.finish(u64::from(node.graph.get()?.id) << 32 | node.index as u64)
}

pub fn cuGraphDebugDotPrint(_: &Driver, graph: Arc<Graph>, path: &CStr, flags: c_uint) -> Result {
    let path = zluda_files::path_from_c(path);
    zluda_files::write(&path, graph.to_dot(flags)?).map_err(Error::CannotWrite)
}

pub unsafe fn cuGraphGetNodes(
    _: &Driver,
    graph: Arc<Graph>,
    out: Nodes,
    count: &mut usize,
) -> Result {
    // SAFETY: The program's array has room for `count` nodes.
    unsafe { give_nodes(out, count, graph.nodes().into_iter()) }
}

pub unsafe fn cuGraphGetRootNodes(
    _: &Driver,
    graph: Arc<Graph>,
    out: Nodes,
    count: &mut usize,
) -> Result {
    // SAFETY: The program's array has room for `count` nodes.
    unsafe { give_nodes(out, count, graph.roots().into_iter()) }
}

pub unsafe fn cuGraphGetEdges(
    driver: &Driver,
    graph: Arc<Graph>,
    from: Nodes,
    to: Nodes,
    count: &mut usize,
) -> Result {
    // SAFETY: The two revisions have the same contract.
    unsafe { cuGraphGetEdges_v2(driver, graph, from, to, None, count) }
}

pub unsafe fn cuGraphGetEdges_v2(
    _: &Driver,
    graph: Arc<Graph>,
    from: Nodes,
    to: Nodes,
    data: Data,
    count: &mut usize,
) -> Result {
    require(from.is_some() == to.is_some(), "only one array is null")?;
    let (sources, targets): (Vec<_>, Vec<_>) = graph.edges()?.into_iter().unzip();
    let mut capacity = *count;
    // SAFETY: The program's arrays have room for `count` edges.
    unsafe {
        give_dependencies(from, data, count, &sources)?;
        give_nodes(to, &mut capacity, targets.into_iter())
    }
}

/// Defines both revisions of a query for the nodes on one side of a node.
macro_rules! neighbours {
    ($plain:ident, $with_data:ident, $side:ident) => {
        pub unsafe fn $plain(
            driver: &Driver,
            node: Arc<Node>,
            out: Nodes,
            count: &mut usize,
        ) -> Result {
            // SAFETY: The two revisions have the same contract.
            unsafe { $with_data(driver, node, out, None, count) }
        }

        pub unsafe fn $with_data(
            _: &Driver,
            node: Arc<Node>,
            out: Nodes,
            data: Data,
            count: &mut usize,
        ) -> Result {
            // SAFETY: The program's arrays have room for `count` edges.
            unsafe { give_dependencies(out, data, count, &node.$side()?) }
        }
    };
}

neighbours! { cuGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2, dependencies }
neighbours! { cuGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2, dependents }

/// Defines both revisions of a change to a graph's edges.
macro_rules! change_edges {
    ($plain:ident, $with_data:ident, $change:ident) => {
        pub unsafe fn $plain(
            driver: &Driver,
            graph: Arc<Graph>,
            from: *const CUgraphNode,
            to: *const CUgraphNode,
            count: usize,
        ) -> Result {
            // SAFETY: The two revisions have the same contract.
            unsafe { $with_data(driver, graph, from, to, null(), count) }
        }

        pub unsafe fn $with_data(
            _: &Driver,
            graph: Arc<Graph>,
            from: *const CUgraphNode,
            to: *const CUgraphNode,
            data: *const CUgraphEdgeData,
            count: usize,
        ) -> Result {
            // SAFETY: The program's arrays have `count` edges.
            let (from, to) = unsafe { (dependencies(from, data, count)?, ffi::slice(to, count)?) };
            graph.$change(&edges(from, to))
        }
    };
}

change_edges! { cuGraphAddDependencies, cuGraphAddDependencies_v2, connect }
change_edges! { cuGraphRemoveDependencies, cuGraphRemoveDependencies_v2, disconnect }

fn edges(from: Vec<Dependency>, to: &[CUgraphNode]) -> Vec<(Dependency, Handle<Node>)> {
    let targets = to.iter().map(|&node| Handle::from_raw(node));
    from.into_iter().zip(targets).collect()
}
