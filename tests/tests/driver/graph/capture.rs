//! What a capture makes of a stream's work.

use super::*;

/// The capture's identifier, its graph, and what the stream's next node will depend on.
fn info(stream: CUstream) -> (u64, CUgraph, Vec<CUgraphNode>) {
    let (mut id, mut graph, mut nodes, mut count) = (0, null_mut(), null(), 0);
    let status = get!(|status| cuStreamGetCaptureInfo_v2(
        stream, status, &mut id, &mut graph, &mut nodes, &mut count
    ));
    assert_eq!(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
    (
        id,
        graph,
        (0..count).map(|index| code!(*nodes.add(index))).collect(),
    )
}

#[test]
fn captured_work_runs_only_in_the_graph() {
    let bench = Bench::new();
    let (stream, copied) = (bench.stream, allocate(4));
    let pinned = get!(|address| cuMemAllocHost_v2(address, 4));
    extern "C" fn double(number: *mut c_void) {
        code!(*number.cast::<u32>() *= 2);
    }
    begin(stream);
    assert_eq!(status(stream), CU_STREAM_CAPTURE_STATUS_ACTIVE);
    ok!(cuMemsetD32Async(bench.number, 1, 1, stream));
    ok!(bench.launch(stream, 2));
    ok!(cuMemcpyDtoHAsync_v2(pinned, bench.number, 4, stream));
    ok!(cuLaunchHostFunc(stream, Some(double), pinned));
    ok!(cuMemcpyHtoDAsync_v2(copied, pinned, 4, stream));
    ok!(cuStreamWriteValue32_v2(stream, bench.number, 5, 0));
    let graph = end(stream);
    assert_eq!(
        (status(stream), bench.take()),
        (CU_STREAM_CAPTURE_STATUS_NONE, 0)
    );

    let nodes = nodes_of(graph);
    let kinds: Vec<_> = nodes.iter().map(|&node| kind(node)).collect();
    let expected = [
        CU_GRAPH_NODE_TYPE_MEMSET,
        CU_GRAPH_NODE_TYPE_KERNEL,
        CU_GRAPH_NODE_TYPE_MEMCPY,
        CU_GRAPH_NODE_TYPE_HOST,
        CU_GRAPH_NODE_TYPE_MEMCPY,
        CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
    ];
    assert_eq!(kinds, expected);
    assert_eq!((bench.run(graph), read_u32(copied)), (5, 24));

    // A node's description makes the same node again.
    for node in nodes {
        ok!(cuGraphNodeSetParams(
            node,
            &mut get!(|found| cuGraphNodeGetParams(node, found))
        ));
    }
    ok!(cuMemsetD32_v2(copied, 0, 1));
    assert_eq!((bench.run(graph), read_u32(copied)), (5, 24));
}

#[test]
fn events_fork_and_join_streams() {
    let bench = Bench::new();
    let (main, side) = (bench.stream, stream(CU_STREAM_NON_BLOCKING));
    begin(main);
    ok!(bench.launch(main, 1));
    follow(side, main);
    assert_eq!(info(side), info(main));
    ok!(bench.launch(side, 2));
    ok!(bench.launch(main, 2));
    follow(main, side);
    ok!(bench.launch(main, 3));
    let graph = end(main);
    assert_eq!(status(side), CU_STREAM_CAPTURE_STATUS_NONE);

    let nodes = nodes_of(graph);
    assert_eq!(
        [dependencies_of(nodes[1]), dependencies_of(nodes[2])],
        [[nodes[0]]; 2]
    );
    assert_eq!(dependencies_of(nodes[3]), [nodes[2], nodes[1]]);
}

#[test]
fn a_program_can_add_its_own_nodes_to_a_capture() {
    let bench = Bench::new();
    let stream = bench.stream;
    gives!(
        cuStreamUpdateCaptureDependencies(stream, null_mut(), 0, 0),
        CUDA_ERROR_ILLEGAL_STATE
    );
    begin(stream);
    ok!(bench.launch(stream, 1));
    let (id, graph, first) = info(stream);
    let mut second = bench.add(graph, &first, 2);
    let set = CU_STREAM_SET_CAPTURE_DEPENDENCIES.0;
    ok!(cuStreamUpdateCaptureDependencies(
        stream,
        &mut second,
        1,
        set
    ));
    let mut extra = empty(graph, &[]);
    ok!(cuStreamUpdateCaptureDependencies_v2(
        stream,
        &mut extra,
        null(),
        1,
        0
    ));
    assert_eq!(info(stream).2, [second, extra]);
    let mut foreign = empty(super::graph(), &[]);
    gives!(
        cuStreamUpdateCaptureDependencies(stream, &mut foreign, 1, 0),
        INVALID
    );
    gives!(
        cuStreamUpdateCaptureDependencies(stream, &mut extra, 1, 2),
        INVALID
    );
    ok!(bench.launch(stream, 3));

    assert!(code!(cuGraphDestroy(graph)) != CUDA_SUCCESS);
    assert!(code!(cuGraphDestroyNode(extra)) != CUDA_SUCCESS);
    assert!(code!(cuGraphInstantiateWithFlags(&mut null_mut(), graph, 0)) != CUDA_SUCCESS);
    assert_eq!(end(stream), graph);
    assert_eq!(bench.run(graph), 123);

    begin(stream);
    let next = get!(|id| cuStreamGetCaptureInfo(stream, &mut CUstreamCaptureStatus(0), id));
    assert!(next != id && nodes_of(end(stream)).is_empty());
}

#[test]
fn a_capture_extends_an_existing_graph() {
    let bench = Bench::new();
    let ((graph, nodes), stream) = (bench.chain(&[1]), bench.stream);
    let data = CUgraphEdgeData {
        from_port: CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER as u8,
        ..Default::default()
    };
    let (mode, foreign) = (CU_STREAM_CAPTURE_MODE_RELAXED, empty(super::graph(), &[]));
    gives!(
        cuStreamBeginCaptureToGraph(stream, graph, &foreign, null(), 1, mode),
        INVALID
    );
    ok!(cuStreamBeginCaptureToGraph(
        stream, graph, &nodes[0], &data, 1, mode
    ));
    let query = |data| {
        let (status, no) = (&mut CUstreamCaptureStatus(0), null_mut());
        code!(cuStreamGetCaptureInfo_v3(
            stream,
            status,
            no,
            null_mut(),
            &mut null(),
            data,
            null_mut()
        ))
    };
    gives!(query(null_mut()), CUDA_ERROR_LOSSY_QUERY);
    assert_eq!(code!(*get!(|data| query(data))).from_port, data.from_port);
    ok!(cuStreamUpdateCaptureDependencies(
        stream,
        nodes.as_ptr().cast_mut(),
        1,
        1
    ));
    ok!(bench.launch(stream, 2));
    assert_eq!((end(stream), bench.run(graph)), (graph, 12));
}

#[test]
fn external_events_become_nodes() {
    let bench = Bench::new();
    let (stream, outside, inside) = (bench.stream, event(), event());
    ok!(cuEventRecord(outside, stream));
    begin(stream);
    ok!(cuStreamWaitEvent(stream, outside, CU_EVENT_WAIT_EXTERNAL.0));
    ok!(cuEventRecordWithFlags(
        inside,
        stream,
        CU_EVENT_RECORD_EXTERNAL.0
    ));
    let nodes = nodes_of(end(stream));
    assert_eq!(
        get!(|event| cuGraphEventWaitNodeGetEvent(nodes[0], event)),
        outside
    );
    assert_eq!(
        get!(|event| cuGraphEventRecordNodeGetEvent(nodes[1], event)),
        inside
    );
}

#[test]
fn the_per_thread_stream_captures_a_kernel_whose_module_is_not_loaded_yet() {
    let _context = Context::new().unwrap();
    let library = load_library(KERNELS);
    let kernel = get!(|kernel| cuLibraryGetKernel(kernel, library, c"count".as_ptr()));
    let (stream, no) = (CU_STREAM_PER_THREAD, null_mut());
    begin(stream);
    ok!(cuLaunchKernel(
        kernel.cast(),
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        stream,
        no,
        no
    ));
    ok!(cuGraphLaunch(instantiate(end(stream)), stream));
    let counter = get!(|address| cuLibraryGetGlobal(address, &mut 0, library, c"counter".as_ptr()));
    assert_eq!(read_u32(counter), 7 + 20);
}
