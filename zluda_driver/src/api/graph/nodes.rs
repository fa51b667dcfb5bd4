//! Adding, changing and reading a node of any type, and a kernel node's attributes.

use std::ptr::null;

use super::lists::dependencies;
use super::parameters::{check_kernel_context, describe, request};
use crate::api::prelude::*;
use crate::objects::graph::{Action, Executable, Graph, Node};

pub unsafe fn cuGraphAddNode(
    driver: &Driver,
    node: Out<CUgraphNode>,
    graph: Arc<Graph>,
    after: *const CUgraphNode,
    count: usize,
    parameters: &mut CUgraphNodeParams,
) -> Result {
    // SAFETY: The two revisions have the same contract.
    unsafe { cuGraphAddNode_v2(driver, node, graph, after, null(), count, parameters) }
}

pub unsafe fn cuGraphAddNode_v2(
    _: &Driver,
    out: Out<CUgraphNode>,
    graph: Arc<Graph>,
    after: *const CUgraphNode,
    data: *const CUgraphEdgeData,
    count: usize,
    parameters: &mut CUgraphNodeParams,
) -> Result {
    // SAFETY: The program vouches for its arrays and its parameters.
    let (after, request) = unsafe { (dependencies(after, data, count)?, request(parameters)?) };
    let (node, task) = graph.add(&after, request)?;
    let of = &mut parameters.__bindgen_anon_1;
    match &task.action {
        Action::Allocate { block, .. } => of.alloc.dptr = block.allocation.address(),
        Action::Conditional(conditional) => {
            of.conditional.phGraph_out = conditional.bodies.as_ptr().cast_mut().cast()
        }
        _ => {}
    }
    out.finish(node.raw())
}

pub unsafe fn cuGraphNodeSetParams(
    _: &Driver,
    node: Arc<Node>,
    parameters: &CUgraphNodeParams,
) -> Result {
    // SAFETY: The program vouches for its parameters.
    node.set(unsafe { request(parameters) }?)
}

pub unsafe fn cuGraphAddNode_v3(
    driver: &Driver,
    out: Out<CUgraphNode>,
    graph: Arc<Graph>,
    after: *const CUgraphNode,
    data: *const CUgraphEdgeData,
    count: usize,
    parameters: &mut CUgraphNodeParams,
) -> Result {
    // SAFETY: The two revisions have the same contract.
    unsafe {
        check_kernel_context(parameters)?;
        cuGraphAddNode_v2(driver, out, graph, after, data, count, parameters)
    }
}

pub unsafe fn cuGraphNodeSetParams_v2(
    driver: &Driver,
    node: Arc<Node>,
    parameters: &CUgraphNodeParams,
) -> Result {
    // SAFETY: The two revisions have the same contract.
    unsafe {
        check_kernel_context(parameters)?;
        cuGraphNodeSetParams(driver, node, parameters)
    }
}

pub unsafe fn cuGraphExecNodeSetParams(
    _: &Driver,
    executable: Arc<Executable>,
    node: Arc<Node>,
    parameters: &CUgraphNodeParams,
) -> Result {
    // SAFETY: The program vouches for its parameters.
    executable.set(&node, unsafe { request(parameters) }?)
}

pub fn cuGraphNodeGetParams(_: &Driver, node: Arc<Node>, out: Out<CUgraphNodeParams>) -> Result {
    out.finish(describe(&*node.task()?))
}

pub fn cuGraphConditionalHandleCreate(
    _: &Driver,
    handle: Out<CUgraphConditionalHandle>,
    graph: Arc<Graph>,
    OrCurrent(context): OrCurrent,
    value: c_uint,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_GRAPH_COND_ASSIGN_DEFAULT)?;
    context.check_usable()?;
    handle.finish(graph.add_condition(&context, value, flags != 0)?)
}

pub fn cuGraphKernelNodeGetAttribute(
    _: &Driver,
    node: Arc<Node>,
    attribute: CUkernelNodeAttrID,
    value: Out<CUkernelNodeAttrValue>,
) -> Result {
    value.finish(node.attribute(attribute)?)
}

pub unsafe fn cuGraphKernelNodeSetAttribute(
    _: &Driver,
    node: Arc<Node>,
    attribute: CUkernelNodeAttrID,
    value: &CUkernelNodeAttrValue,
) -> Result {
    // SAFETY: The program has set the attribute's member.
    unsafe { node.set_attribute(attribute, value) }
}

pub fn cuGraphKernelNodeCopyAttributes(_: &Driver, to: Arc<Node>, from: Arc<Node>) -> Result {
    to.copy_attributes(&from)
}
