//! Instantiating, updating and launching graphs.

use std::ptr::null_mut;

use crate::api::prelude::*;
use crate::objects::graph::{Executable, Graph, Mismatch, Node};

pub fn cuGraphInstantiateWithFlags(
    _: &Driver,
    out: Out<CUgraphExec>,
    graph: Arc<Graph>,
    flags: u64,
) -> Result {
    out.finish(Executable::new(&graph, flags)?.handle.raw())
}

pub unsafe fn cuGraphInstantiate_v2(
    driver: &Driver,
    out: Out<CUgraphExec>,
    graph: Arc<Graph>,
    blamed: Option<Out<CUgraphNode>>,
    log: Option<Out<c_char>>,
    log_size: usize,
) -> Result {
    let result = cuGraphInstantiateWithFlags(driver, out, graph, 0);
    blamed.inspect(|out| out.set(offending_node(&result)));
    if let Some(log) = log {
        let text = result.as_ref().err().map(Error::to_string);
        // SAFETY: The program's buffer has that size.
        unsafe { log.set_text(&text.unwrap_or_default(), log_size) };
    }
    result
}

pub use cuGraphInstantiate_v2 as cuGraphInstantiate;

pub fn cuGraphInstantiateWithParams(
    (_, default_stream): (&Driver, DefaultStream),
    out: Out<CUgraphExec>,
    graph: Handle<Graph>,
    parameters: &mut CUDA_GRAPH_INSTANTIATE_PARAMS,
) -> Result {
    let upload = u64::from(CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD.0);
    let instantiate = || {
        let executable = Executable::new(&*graph.get()?, parameters.flags & !upload)?;
        if parameters.flags & upload != 0 {
            Stream::resolve(parameters.hUploadStream, default_stream)
                .and_then(|stream| executable.upload(&stream))
                .inspect_err(|_| drop(executable.handle.remove()))?;
        }
        out.finish(executable.handle.raw())
    };
    let result = instantiate();
    parameters.hErrNode_out = offending_node(&result);
    parameters.result_out = match result {
        Ok(()) => CUDA_GRAPH_INSTANTIATE_SUCCESS,
        Err(Error::Cycle(_) | Error::UnfitForBody(_)) => CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE,
        Err(_) => CUDA_GRAPH_INSTANTIATE_ERROR,
    };
    result
}

fn offending_node(result: &Result) -> CUgraphNode {
    match result {
        Err(Error::Cycle(node) | Error::UnfitForBody(node)) => {
            std::ptr::without_provenance_mut(*node)
        }
        _ => null_mut(),
    }
}

pub fn cuGraphExecDestroy(_: &Driver, executable: Handle<Executable>) -> Result {
    executable.remove().map(drop)
}

pub fn cuGraphExecGetFlags(_: &Driver, executable: Arc<Executable>, flags: Out<u64>) -> Result {
    flags.finish(executable.flags.into())
}

pub fn cuGraphExecGetId(_: &Driver, executable: Arc<Executable>, id: Out<c_uint>) -> Result {
    id.finish(executable.id)
}

pub fn cuGraphUpload(_: &Driver, executable: Arc<Executable>, stream: Arc<Stream>) -> Result {
    executable.upload(&stream)
}

pub fn cuGraphLaunch(_: &Driver, executable: Arc<Executable>, stream: Arc<Stream>) -> Result {
    executable.launch(&stream)
}

pub fn cuGraphNodeGetEnabled(
    _: &Driver,
    executable: Arc<Executable>,
    node: Arc<Node>,
    enabled: Out<c_uint>,
) -> Result {
    enabled.finish(executable.is_enabled(&node)?.into())
}

pub fn cuGraphNodeSetEnabled(
    _: &Driver,
    executable: Arc<Executable>,
    node: Arc<Node>,
    enabled: c_uint,
) -> Result {
    executable.set_enabled(&node, enabled != 0)
}

pub fn cuGraphExecUpdate(
    driver: &Driver,
    executable: Handle<Executable>,
    graph: Handle<Graph>,
    blamed: Option<Out<CUgraphNode>>,
    reason: Option<Out<CUgraphExecUpdateResult>>,
) -> Result {
    let mut info = CUgraphExecUpdateResultInfo::default();
    let result = cuGraphExecUpdate_v2(driver, executable, graph, &mut info);
    blamed.inspect(|out| out.set(info.errorNode));
    reason.inspect(|out| out.set(info.result));
    result
}

pub fn cuGraphExecUpdate_v2(
    _: &Driver,
    executable: Handle<Executable>,
    graph: Handle<Graph>,
    info: &mut CUgraphExecUpdateResultInfo,
) -> Result {
    *info = CUgraphExecUpdateResultInfo {
        result: CU_GRAPH_EXEC_UPDATE_ERROR,
        ..Default::default()
    };
    let Err(mismatch) = executable.get()?.update(&*graph.get()?)? else {
        info.result = CU_GRAPH_EXEC_UPDATE_SUCCESS;
        return Ok(());
    };
    let Mismatch {
        reason,
        node,
        dependency,
    } = mismatch;
    *info = CUgraphExecUpdateResultInfo {
        result: reason,
        errorNode: node.map_or(null_mut(), Handle::raw),
        errorFromNode: dependency.map_or(null_mut(), Handle::raw),
    };
    Err(Error::UpdateRefused)
}
