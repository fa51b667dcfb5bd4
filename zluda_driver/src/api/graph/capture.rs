//! Stream capture.

use std::ptr::{null, null_mut};

use super::lists::{check_lossless, dependencies};
use crate::api::prelude::*;
use crate::objects::graph::{Graph, capture};

pub fn cuStreamBeginCapture(_: &Driver, stream: Arc<Stream>) -> Result {
    stream.begin_capture(CU_STREAM_CAPTURE_MODE_GLOBAL, None)
}

pub fn cuStreamBeginCapture_v2(
    _: &Driver,
    stream: Arc<Stream>,
    mode: CUstreamCaptureMode,
) -> Result {
    stream.begin_capture(mode, None)
}

pub unsafe fn cuStreamBeginCaptureToGraph(
    _: &Driver,
    stream: Arc<Stream>,
    graph: Arc<Graph>,
    after: *const CUgraphNode,
    data: *const CUgraphEdgeData,
    count: usize,
    mode: CUstreamCaptureMode,
) -> Result {
    // SAFETY: The program's arrays have `count` elements.
    let after = unsafe { dependencies(after, data, count) }?;
    stream.begin_capture(mode, Some((graph, after)))
}

/// A program that brought its own graph may not ask for it.
pub fn cuStreamEndCapture(_: &Driver, stream: Arc<Stream>, out: Option<Out<CUgraph>>) -> Result {
    let graph = stream.end_capture();
    out.inspect(|out| out.set(graph.as_ref().map_or(null_mut(), |graph| graph.raw())));
    graph.map(drop)
}

pub fn cuThreadExchangeStreamCaptureMode(_: &Driver, mode: &mut CUstreamCaptureMode) -> Result {
    *mode = capture::exchange_mode(*mode)?;
    Ok(())
}

pub fn cuStreamIsCapturing(
    driver: &Driver,
    stream: Arc<Stream>,
    status: Out<CUstreamCaptureStatus>,
) -> Result {
    cuStreamGetCaptureInfo(driver, stream, status, None)
}

pub fn cuStreamGetCaptureInfo(
    driver: &Driver,
    stream: Arc<Stream>,
    status: Out<CUstreamCaptureStatus>,
    id: Option<Out<u64>>,
) -> Result {
    cuStreamGetCaptureInfo_v2(driver, stream, status, id, None, None, None)
}

pub fn cuStreamGetCaptureInfo_v2(
    driver: &Driver,
    stream: Arc<Stream>,
    status: Out<CUstreamCaptureStatus>,
    id: Option<Out<u64>>,
    graph: Option<Out<CUgraph>>,
    nodes: Option<Out<*const CUgraphNode>>,
    count: Option<Out<usize>>,
) -> Result {
    cuStreamGetCaptureInfo_v3(driver, stream, status, id, graph, nodes, None, count)
}

pub fn cuStreamGetCaptureInfo_v3(
    _: &Driver,
    stream: Arc<Stream>,
    status: Out<CUstreamCaptureStatus>,
    id: Option<Out<u64>>,
    graph: Option<Out<CUgraph>>,
    nodes: Option<Out<*const CUgraphNode>>,
    data: Option<Out<*const CUgraphEdgeData>>,
    count: Option<Out<usize>>,
) -> Result {
    let info = stream.capture_info()?;
    let has_data = info.as_ref().is_some_and(|info| info.has_edge_data);
    check_lossless(nodes.is_some(), data.is_some(), has_data)?;
    let info = match info {
        None => return status.finish(CU_STREAM_CAPTURE_STATUS_NONE),
        Some(info) if !info.is_valid => return status.finish(CU_STREAM_CAPTURE_STATUS_INVALIDATED),
        Some(info) => info,
    };
    let is_empty = info.count == 0;
    id.inspect(|out| out.set(info.id));
    graph.inspect(|out| out.set(info.graph.raw()));
    nodes.inspect(|out| out.set(if is_empty { null() } else { info.nodes }));
    data.inspect(|out| out.set(if is_empty { null() } else { info.edge_data }));
    count.inspect(|out| out.set(info.count));
    status.finish(CU_STREAM_CAPTURE_STATUS_ACTIVE)
}

pub unsafe fn cuStreamUpdateCaptureDependencies(
    driver: &Driver,
    stream: Arc<Stream>,
    nodes: *mut CUgraphNode,
    count: usize,
    flags: c_uint,
) -> Result {
    // SAFETY: The two revisions have the same contract.
    unsafe { cuStreamUpdateCaptureDependencies_v2(driver, stream, nodes, null(), count, flags) }
}

pub unsafe fn cuStreamUpdateCaptureDependencies_v2(
    _: &Driver,
    stream: Arc<Stream>,
    nodes: *mut CUgraphNode,
    data: *const CUgraphEdgeData,
    count: usize,
    flags: c_uint,
) -> Result {
    require_flags(flags, CU_STREAM_SET_CAPTURE_DEPENDENCIES.0)?;
    // SAFETY: The program's arrays have `count` elements.
    stream.update_capture(&unsafe { dependencies(nodes, data, count) }?, flags != 0)
}
