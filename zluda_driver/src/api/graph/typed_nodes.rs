//! The functions for one type of node, which are forms of those in [`super::nodes`].

use std::ptr::null_mut;

use super::nodes::{cuGraphAddNode, cuGraphExecNodeSetParams, cuGraphNodeSetParams};
use super::parameters::{describe, with_context, without_context};
use crate::api::prelude::*;
use crate::objects::graph::{Executable, Graph, Node};

/// General parameters of one type, after the statements have set the union's members.
macro_rules! general {
    ($kind:ident, |$of:ident| $set:expr) => {{
        let mut parameters = CUgraphNodeParams {
            type_: $kind,
            ..Default::default()
        };
        let $of = &mut parameters.__bindgen_anon_1;
        $set;
        parameters
    }};
}

/// Copies the named fields to another revision of a structure.
macro_rules! revised {
    ($from:expr => $to:ident { $($field:ident),* }) => {{
        #[allow(clippy::needless_update)]
        let revised = $to { $($field: $from.$field,)* ..Default::default() };
        revised
    }};
}

macro_rules! revised_kernel {
    ($from:expr => $to:ident { $($field:ident),* }) => {
        revised!($from => $to {
            func, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes,
            kernelParams, extra $(, $field)*
        })
    };
}

/// Defines the functions that add a node, and that change it in an executable and in a graph, from
/// how their arguments become general parameters.
macro_rules! setters {
    ($kind:ident, $arguments:tt, |$of:ident| $set:expr; $($role:ident $function:ident),*) => {
        $(setters! { @$role $function $arguments general!($kind, |$of| $set) })*
    };
    (@add $function:ident ($($name:ident: $type:ty),*) $parameters:expr) => {
        pub unsafe fn $function(
            driver: &Driver,
            node: Out<CUgraphNode>,
            graph: Arc<Graph>,
            after: *const CUgraphNode,
            count: usize,
            $($name: $type),*
        ) -> Result {
            let mut parameters = $parameters;
            // SAFETY: The general function has the same contract.
            unsafe { cuGraphAddNode(driver, node, graph, after, count, &mut parameters) }
        }
    };
    (@update $function:ident ($($name:ident: $type:ty),*) $parameters:expr) => {
        pub unsafe fn $function(
            driver: &Driver,
            executable: Arc<Executable>,
            node: Arc<Node>,
            $($name: $type),*
        ) -> Result {
            let parameters = $parameters;
            // SAFETY: The general function has the same contract.
            unsafe { cuGraphExecNodeSetParams(driver, executable, node, &parameters) }
        }
    };
    (@set $function:ident ($($name:ident: $type:ty),*) $parameters:expr) => {
        pub unsafe fn $function(driver: &Driver, node: Arc<Node>, $($name: $type),*) -> Result {
            let parameters = $parameters;
            // SAFETY: The general function has the same contract.
            unsafe { cuGraphNodeSetParams(driver, node, &parameters) }
        }
    };
}

/// Defines a query, from how one member of the general parameters becomes its result.
macro_rules! getter {
    ($function:ident, $kind:ident, |$member:ident| -> $type:ty $result:block) => {
        pub fn $function(_: &Driver, node: Arc<Node>, out: Out<$type>) -> Result {
            let task = node.task()?;
            task.require_type($kind)?;
            // SAFETY: That is the member of this type of node.
            let $member = unsafe { describe(&task).__bindgen_anon_1.$member };
            out.finish($result)
        }
    };
}

setters! {
    CU_GRAPH_NODE_TYPE_EMPTY, (), |_of| {};
    add cuGraphAddEmptyNode
}

setters! {
    CU_GRAPH_NODE_TYPE_KERNEL, (kernel: &CUDA_KERNEL_NODE_PARAMS_v1),
    |of| of.kernel = revised_kernel!(kernel => CUDA_KERNEL_NODE_PARAMS_v3 {});
    add cuGraphAddKernelNode, set cuGraphKernelNodeSetParams, update cuGraphExecKernelNodeSetParams
}
getter! {
    cuGraphKernelNodeGetParams, CU_GRAPH_NODE_TYPE_KERNEL,
    |kernel| -> CUDA_KERNEL_NODE_PARAMS_v1 { revised_kernel!(kernel => CUDA_KERNEL_NODE_PARAMS_v1 {}) }
}

setters! {
    CU_GRAPH_NODE_TYPE_KERNEL, (kernel: &CUDA_KERNEL_NODE_PARAMS),
    |of| of.kernel = revised_kernel!(kernel => CUDA_KERNEL_NODE_PARAMS_v3 { kern, ctx });
    add cuGraphAddKernelNode_v2, set cuGraphKernelNodeSetParams_v2,
    update cuGraphExecKernelNodeSetParams_v2
}
getter! {
    cuGraphKernelNodeGetParams_v2, CU_GRAPH_NODE_TYPE_KERNEL,
    |kernel| -> CUDA_KERNEL_NODE_PARAMS {
        revised_kernel!(kernel => CUDA_KERNEL_NODE_PARAMS { kern, ctx })
    }
}

setters! {
    CU_GRAPH_NODE_TYPE_MEMCPY, (copy: &CUDA_MEMCPY3D, context: CUcontext),
    |of| (of.memcpy.copyParams, of.memcpy.copyCtx) = (*copy, context);
    add cuGraphAddMemcpyNode, update cuGraphExecMemcpyNodeSetParams
}
getter! {
    cuGraphMemcpyNodeGetParams, CU_GRAPH_NODE_TYPE_MEMCPY,
    |memcpy| -> CUDA_MEMCPY3D { memcpy.copyParams }
}

pub unsafe fn cuGraphMemcpyNodeSetParams(
    driver: &Driver,
    node: Arc<Node>,
    copy: &CUDA_MEMCPY3D,
) -> Result {
    let context = context_of(&node)?;
    let parameters = general!(CU_GRAPH_NODE_TYPE_MEMCPY, |of| {
        (of.memcpy.copyParams, of.memcpy.copyCtx) = (*copy, context)
    });
    // SAFETY: The general function has the same contract.
    unsafe { cuGraphNodeSetParams(driver, node, &parameters) }
}

setters! {
    CU_GRAPH_NODE_TYPE_MEMSET, (fill: &CUDA_MEMSET_NODE_PARAMS, context: CUcontext),
    |of| of.memset = with_context(fill, context);
    add cuGraphAddMemsetNode, update cuGraphExecMemsetNodeSetParams
}
getter! {
    cuGraphMemsetNodeGetParams, CU_GRAPH_NODE_TYPE_MEMSET,
    |memset| -> CUDA_MEMSET_NODE_PARAMS { without_context(&memset) }
}

pub fn cuGraphMemsetNodeSetParams(
    driver: &Driver,
    node: Arc<Node>,
    fill: &CUDA_MEMSET_NODE_PARAMS,
) -> Result {
    let fill = with_context(fill, context_of(&node)?);
    let parameters = general!(CU_GRAPH_NODE_TYPE_MEMSET, |of| of.memset = fill);
    // SAFETY: The type's member is set, and has no pointer to follow.
    unsafe { cuGraphNodeSetParams(driver, node, &parameters) }
}

fn context_of(node: &Node) -> Result<CUcontext> {
    Ok(node.task()?.context.map_or(null_mut(), Handle::raw))
}

setters! {
    CU_GRAPH_NODE_TYPE_HOST, (host: &CUDA_HOST_NODE_PARAMS),
    |of| (of.host.fn_, of.host.userData) = (host.fn_, host.userData);
    add cuGraphAddHostNode, set cuGraphHostNodeSetParams, update cuGraphExecHostNodeSetParams
}
getter! {
    cuGraphHostNodeGetParams, CU_GRAPH_NODE_TYPE_HOST,
    |host| -> CUDA_HOST_NODE_PARAMS { revised!(host => CUDA_HOST_NODE_PARAMS { fn_, userData }) }
}

setters! {
    CU_GRAPH_NODE_TYPE_GRAPH, (child: CUgraph), |of| of.graph.graph = child;
    add cuGraphAddChildGraphNode, update cuGraphExecChildGraphNodeSetParams
}
getter! { cuGraphChildGraphNodeGetGraph, CU_GRAPH_NODE_TYPE_GRAPH, |graph| -> CUgraph { graph.graph } }

setters! {
    CU_GRAPH_NODE_TYPE_EVENT_RECORD, (event: CUevent), |of| of.eventRecord.event = event;
    add cuGraphAddEventRecordNode, set cuGraphEventRecordNodeSetEvent,
    update cuGraphExecEventRecordNodeSetEvent
}
getter! {
    cuGraphEventRecordNodeGetEvent, CU_GRAPH_NODE_TYPE_EVENT_RECORD,
    |eventRecord| -> CUevent { eventRecord.event }
}

setters! {
    CU_GRAPH_NODE_TYPE_WAIT_EVENT, (event: CUevent), |of| of.eventWait.event = event;
    add cuGraphAddEventWaitNode, set cuGraphEventWaitNodeSetEvent,
    update cuGraphExecEventWaitNodeSetEvent
}
getter! {
    cuGraphEventWaitNodeGetEvent, CU_GRAPH_NODE_TYPE_WAIT_EVENT,
    |eventWait| -> CUevent { eventWait.event }
}

setters! {
    CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, (batch: &CUDA_BATCH_MEM_OP_NODE_PARAMS),
    |of| of.memOp = revised!(batch => CUDA_BATCH_MEM_OP_NODE_PARAMS_v2 { ctx, count, paramArray, flags });
    add cuGraphAddBatchMemOpNode, set cuGraphBatchMemOpNodeSetParams,
    update cuGraphExecBatchMemOpNodeSetParams
}
getter! {
    cuGraphBatchMemOpNodeGetParams, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
    |memOp| -> CUDA_BATCH_MEM_OP_NODE_PARAMS {
        revised!(memOp => CUDA_BATCH_MEM_OP_NODE_PARAMS { ctx, count, paramArray, flags })
    }
}

pub unsafe fn cuGraphAddMemAllocNode(
    driver: &Driver,
    node: Out<CUgraphNode>,
    graph: Arc<Graph>,
    after: *const CUgraphNode,
    count: usize,
    allocation: &mut CUDA_MEM_ALLOC_NODE_PARAMS,
) -> Result {
    let asked = revised!(allocation => CUDA_MEM_ALLOC_NODE_PARAMS_v2 {
        poolProps, accessDescs, accessDescCount, bytesize
    });
    let mut parameters = general!(CU_GRAPH_NODE_TYPE_MEM_ALLOC, |of| of.alloc = asked);
    // SAFETY: The general function has the same contract, and that is the type's member.
    unsafe {
        cuGraphAddNode(driver, node, graph, after, count, &mut parameters)?;
        allocation.dptr = parameters.__bindgen_anon_1.alloc.dptr;
    }
    Ok(())
}
getter! {
    cuGraphMemAllocNodeGetParams, CU_GRAPH_NODE_TYPE_MEM_ALLOC,
    |alloc| -> CUDA_MEM_ALLOC_NODE_PARAMS {
        revised!(alloc => CUDA_MEM_ALLOC_NODE_PARAMS {
            poolProps, accessDescs, accessDescCount, bytesize, dptr
        })
    }
}

setters! {
    CU_GRAPH_NODE_TYPE_MEM_FREE, (address: CUdeviceptr), |of| of.free.dptr = address;
    add cuGraphAddMemFreeNode
}
getter! { cuGraphMemFreeNodeGetParams, CU_GRAPH_NODE_TYPE_MEM_FREE, |free| -> CUdeviceptr { free.dptr } }
