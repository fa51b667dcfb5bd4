//! Each type of node: its effect, reading its parameters, and changing them in a graph and in an
//! executable.

use std::sync::atomic::{AtomicU32, Ordering};

use super::*;

#[test]
fn a_kernel_node_owns_its_arguments() {
    let bench = Bench::new();
    let (graph, nodes) = bench.chain(&[1]);
    let (node, executable) = (nodes[0], instantiate(graph));
    let found = get!(|found| cuGraphKernelNodeGetParams_v2(node, found));
    assert_eq!((found.func, found.blockDimX), (bench.function, 1));
    assert_eq!(code!(found.kernelParams.read().cast::<u32>().read()), 1);
    assert_eq!(
        code!(found.kernelParams.add(1).read().cast::<u64>().read()),
        bench.number
    );

    bench.with_digit(2, |kernel| ok!(cuGraphKernelNodeSetParams_v2(node, kernel)));
    assert_eq!((bench.replay(executable), bench.run(graph)), (1, 2));
    bench.with_digit(3, |kernel| {
        ok!(cuGraphExecKernelNodeSetParams_v2(executable, node, kernel))
    });
    assert_eq!((bench.replay(executable), bench.run(graph)), (3, 2));

    // The first revision, with the node's own memory as the source.
    let old = get!(|found| cuGraphKernelNodeGetParams(node, found));
    ok!(cuGraphExecKernelNodeSetParams(executable, node, &old));
    let _ = get!(|added| cuGraphAddKernelNode(added, graph, &node, 1, &old));
    ok!(cuGraphKernelNodeSetParams(node, &old));
    assert_eq!((bench.replay(executable), bench.run(graph)), (2, 22));
}

#[test]
fn a_kernel_node_takes_a_library_kernel_and_packed_arguments() {
    let bench = Bench::new();
    let library = load_library(KERNELS);
    let (mut packed, mut size) = ([42, bench.number], 16_usize);
    let mut extra = [
        CU_LAUNCH_PARAM_BUFFER_POINTER,
        packed.as_mut_ptr().cast(),
        CU_LAUNCH_PARAM_BUFFER_SIZE,
        (&raw mut size).cast(),
        CU_LAUNCH_PARAM_END,
    ];
    let kernel = CUDA_KERNEL_NODE_PARAMS {
        func: null_mut(),
        kern: get!(|kernel| cuLibraryGetKernel(kernel, library, c"store".as_ptr())),
        kernelParams: null_mut(),
        extra: extra.as_mut_ptr(),
        ..bench.with_digit(0, |kernel| *kernel)
    };
    let graph = graph();
    let node = get!(|node| cuGraphAddKernelNode_v2(node, graph, null(), 0, &kernel));
    assert_eq!(
        get!(|found| cuGraphKernelNodeGetParams_v2(node, found)).kern,
        kernel.kern
    );
    packed.fill(0);
    assert_eq!(bench.run(graph), 42);
}

#[test]
fn bad_parameters_are_refused() {
    let bench = Bench::new();
    let (graph, out) = (graph(), &mut null_mut());
    bench.with_digit(1, |&good| {
        for bad in [
            CUDA_KERNEL_NODE_PARAMS {
                gridDimX: 0,
                ..good
            },
            CUDA_KERNEL_NODE_PARAMS {
                func: null_mut(),
                ..good
            },
            CUDA_KERNEL_NODE_PARAMS {
                kernelParams: null_mut(),
                ..good
            },
        ] {
            gives!(
                cuGraphAddKernelNode_v2(out, graph, null(), 0, &bad),
                INVALID
            );
        }
    });
    let (good, context) = (fill(bench.number, 0), bench.context.0);
    for bad in [
        CUDA_MEMSET_NODE_PARAMS {
            elementSize: 3,
            ..good
        },
        CUDA_MEMSET_NODE_PARAMS {
            width: 1 << 30,
            ..good
        },
    ] {
        gives!(
            cuGraphAddMemsetNode(out, graph, null(), 0, &bad, context),
            INVALID
        );
    }
    gives!(
        cuGraphAddMemcpyNode(out, graph, null(), 0, &copy(bench.number, 0), context),
        INVALID
    );
    gives!(
        cuGraphAddHostNode(out, graph, null(), 0, &Default::default()),
        INVALID
    );
    gives!(
        cuGraphAddEventRecordNode(out, graph, null(), 0, null_mut()),
        INVALID
    );
    gives!(
        cuGraphAddEventWaitNode(out, graph, null(), 0, null_mut()),
        INVALID
    );
    gives!(
        cuGraphAddChildGraphNode(out, graph, null(), 0, null_mut()),
        INVALID
    );
    gives!(
        cuGraphAddBatchMemOpNode(out, graph, null(), 0, null()),
        INVALID
    );
    gives!(
        cuGraphAddNode(out, graph, null(), 0, &mut general(CUgraphNodeType(99))),
        INVALID
    );
    assert!(nodes_of(graph).is_empty());
}

#[test]
fn a_node_of_another_type_is_refused() {
    let bench = Bench::new();
    let graph = graph();
    let node = empty(graph, &[]);
    let (executable, context, event) = (instantiate(graph), bench.context.0, event());
    let (fill, copy) = (fill(bench.number, 0), copy(bench.number, allocate(4)));
    let (host, mut operation) = (counting(&AtomicU32::new(0)), write(bench.number, 1));
    let batch = batch(&bench, &mut operation);
    let codes = bench.with_digit(1, |kernel| {
        code!([
            cuGraphKernelNodeGetParams_v2(node, &mut Default::default()),
            cuGraphKernelNodeSetParams_v2(node, kernel),
            cuGraphExecKernelNodeSetParams_v2(executable, node, kernel),
            cuGraphKernelNodeGetAttribute(
                node,
                CU_LAUNCH_ATTRIBUTE_PRIORITY,
                &mut Default::default()
            ),
            cuGraphKernelNodeSetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &Default::default()),
            cuGraphKernelNodeCopyAttributes(node, node),
            cuGraphMemsetNodeGetParams(node, &mut Default::default()),
            cuGraphMemsetNodeSetParams(node, &fill),
            cuGraphExecMemsetNodeSetParams(executable, node, &fill, context),
            cuGraphMemcpyNodeGetParams(node, &mut Default::default()),
            cuGraphMemcpyNodeSetParams(node, &copy),
            cuGraphExecMemcpyNodeSetParams(executable, node, &copy, context),
            cuGraphHostNodeGetParams(node, &mut Default::default()),
            cuGraphHostNodeSetParams(node, &host),
            cuGraphExecHostNodeSetParams(executable, node, &host),
            cuGraphEventRecordNodeGetEvent(node, &mut null_mut()),
            cuGraphEventRecordNodeSetEvent(node, event),
            cuGraphExecEventRecordNodeSetEvent(executable, node, event),
            cuGraphEventWaitNodeGetEvent(node, &mut null_mut()),
            cuGraphEventWaitNodeSetEvent(node, event),
            cuGraphExecEventWaitNodeSetEvent(executable, node, event),
            cuGraphBatchMemOpNodeGetParams(node, &mut Default::default()),
            cuGraphBatchMemOpNodeSetParams(node, &batch),
            cuGraphExecBatchMemOpNodeSetParams(executable, node, &batch),
            cuGraphExecChildGraphNodeSetParams(executable, node, graph),
            cuGraphMemAllocNodeGetParams(node, &mut Default::default()),
            cuGraphMemFreeNodeGetParams(node, &mut 0),
        ])
    });
    assert_eq!(codes, [INVALID; 27]);
}

#[test]
fn kernel_attributes_are_kept_and_copied() {
    let bench = Bench::new();
    let nodes = bench.chain(&[1, 2]).1;
    let id = CU_LAUNCH_ATTRIBUTE_PRIORITY;
    let priority =
        |node| code!(get!(|value| cuGraphKernelNodeGetAttribute(node, id, value)).priority);
    ok!(cuGraphKernelNodeSetAttribute(
        nodes[0],
        id,
        &CUkernelNodeAttrValue { priority: -1 }
    ));
    assert_eq!((priority(nodes[0]), priority(nodes[1])), (-1, 0));
    ok!(cuGraphKernelNodeCopyAttributes(nodes[1], nodes[0]));
    assert_eq!(priority(nodes[1]), -1);
    let unknown = CUkernelNodeAttrID(999);
    gives!(
        cuGraphKernelNodeSetAttribute(nodes[0], unknown, &Default::default()),
        INVALID
    );
}

#[test]
fn a_fill_node() {
    let bench = Bench::new();
    let (graph, context) = (graph(), bench.context.0);
    let node =
        get!(|node| cuGraphAddMemsetNode(node, graph, null(), 0, &fill(bench.number, 1), context));
    let executable = instantiate(graph);
    ok!(cuGraphMemsetNodeSetParams(node, &fill(bench.number, 2)));
    assert_eq!(
        get!(|found| cuGraphMemsetNodeGetParams(node, found)).value,
        2
    );
    assert_eq!((bench.replay(executable), bench.run(graph)), (1, 2));
    ok!(cuGraphExecMemsetNodeSetParams(
        executable,
        node,
        &fill(bench.number, 3),
        context
    ));
    assert_eq!(bench.replay(executable), 3);

    let buffer = bench.context.upload(&[0_u16; 6]).unwrap();
    let rows = CUDA_MEMSET_NODE_PARAMS {
        pitch: 6,
        elementSize: 2,
        width: 2,
        height: 2,
        ..fill(buffer.address, 7)
    };
    gives!(
        cuGraphExecMemsetNodeSetParams(executable, node, &rows, context),
        INVALID
    );
    ok!(cuGraphMemsetNodeSetParams(node, &rows));
    bench.run(graph);
    assert_eq!(buffer.download::<u16>().unwrap(), [7, 7, 0, 7, 7, 0]);
}

#[test]
fn a_copy_node() {
    let bench = Bench::new();
    let (graph, context) = (graph(), bench.context.0);
    let source = bench.context.upload(&[1_u32, 2, 3]).unwrap().address;
    let [first, second, third] = [0, 4, 8].map(|offset| copy(bench.number, source + offset));
    let node = get!(|node| cuGraphAddMemcpyNode(node, graph, null(), 0, &first, context));
    let executable = instantiate(graph);
    ok!(cuGraphMemcpyNodeSetParams(node, &second));
    assert_eq!(
        get!(|found| cuGraphMemcpyNodeGetParams(node, found)).srcDevice,
        source + 4
    );
    assert_eq!((bench.replay(executable), bench.run(graph)), (1, 2));
    ok!(cuGraphExecMemcpyNodeSetParams(
        executable, node, &third, context
    ));
    assert_eq!(bench.replay(executable), 3);

    let nothing = CUDA_MEMCPY3D {
        WidthInBytes: 0,
        ..first
    };
    for refused in [nothing, copy(bench.number, &raw const source as u64)] {
        gives!(
            cuGraphExecMemcpyNodeSetParams(executable, node, &refused, context),
            INVALID
        );
    }
}

/// Parameters of a host node that slowly adds one to `counter`.
fn counting(counter: &AtomicU32) -> CUDA_HOST_NODE_PARAMS {
    extern "C" fn count(counter: *mut c_void) {
        std::thread::sleep(std::time::Duration::from_millis(20));
        code!(&*counter.cast::<AtomicU32>()).fetch_add(1, Ordering::SeqCst);
    }
    CUDA_HOST_NODE_PARAMS {
        fn_: Some(count),
        userData: counter.as_ptr().cast(),
    }
}

#[test]
fn a_host_node_runs_before_the_copy_of_what_it_writes() {
    let bench = Bench::new();
    let (graph, counters) = (graph(), [10, 20, 30].map(AtomicU32::new));
    let node = get!(|node| cuGraphAddHostNode(node, graph, null(), 0, &counting(&counters[0])));
    let upload = copy(bench.number, counters[0].as_ptr() as u64);
    let _ = get!(|added| cuGraphAddMemcpyNode(added, graph, &node, 1, &upload, bench.context.0));
    let executable = instantiate(graph);
    assert_eq!(
        (bench.replay(executable), bench.replay(executable)),
        (11, 12)
    );

    ok!(cuGraphHostNodeSetParams(node, &counting(&counters[1])));
    let found = get!(|found| cuGraphHostNodeGetParams(node, found));
    assert_eq!(found.userData, counters[1].as_ptr().cast());
    ok!(cuGraphExecHostNodeSetParams(
        executable,
        node,
        &counting(&counters[2])
    ));
    assert_eq!((bench.replay(executable), bench.run(graph)), (12, 12));
    assert_eq!(counters.map(AtomicU32::into_inner), [12, 21, 31]);
}

#[test]
fn event_nodes_order_a_graph_with_other_streams() {
    let bench = Bench::new();
    let (graph, other) = (graph(), stream(CU_STREAM_DEFAULT));
    let [unused, before, after] = [(); 3].map(|()| event());
    let wait = get!(|node| cuGraphAddEventWaitNode(node, graph, null(), 0, unused));
    let kernel = bench.add(graph, &[wait], 2);
    let record = get!(|node| cuGraphAddEventRecordNode(node, graph, &kernel, 1, unused));
    let updated = instantiate(graph);
    ok!(cuGraphExecEventWaitNodeSetEvent(updated, wait, before));
    ok!(cuGraphExecEventRecordNodeSetEvent(updated, record, after));
    ok!(cuGraphEventWaitNodeSetEvent(wait, before));
    ok!(cuGraphEventRecordNodeSetEvent(record, after));
    assert_eq!(
        get!(|event| cuGraphEventWaitNodeGetEvent(wait, event)),
        before
    );
    assert_eq!(
        get!(|event| cuGraphEventRecordNodeGetEvent(record, event)),
        after
    );

    for executable in [updated, instantiate(graph)] {
        let last = stream(CU_STREAM_DEFAULT);
        delay(other);
        ok!(bench.launch(other, 1));
        ok!(cuEventRecord(before, other));
        ok!(cuGraphLaunch(executable, bench.stream));
        ok!(cuStreamWaitEvent(last, after, 0));
        ok!(bench.launch(last, 3));
        assert_eq!(bench.take(), 123);
    }
}

fn write(address: CUdeviceptr, value: u32) -> CUstreamBatchMemOpParams {
    let mut operation = CUstreamBatchMemOpParams::default();
    operation.writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
    operation.writeValue.address = address;
    operation.writeValue.__bindgen_anon_1.value = value;
    operation
}

fn batch(bench: &Bench, operation: &mut CUstreamBatchMemOpParams) -> CUDA_BATCH_MEM_OP_NODE_PARAMS {
    CUDA_BATCH_MEM_OP_NODE_PARAMS {
        ctx: bench.context.0,
        count: 1,
        paramArray: operation,
        flags: 0,
    }
}

#[test]
fn a_batch_node() {
    let bench = Bench::new();
    let graph = graph();
    let mut writes = [1, 2, 3].map(|value| write(bench.number, value));
    let [first, second, third] = writes.each_mut().map(|write| batch(&bench, write));
    let node = get!(|node| cuGraphAddBatchMemOpNode(node, graph, null(), 0, &first));
    let executable = instantiate(graph);
    ok!(cuGraphBatchMemOpNodeSetParams(node, &second));
    let found = get!(|found| cuGraphBatchMemOpNodeGetParams(node, found));
    let value = code!((*found.paramArray).writeValue.__bindgen_anon_1.value);
    assert_eq!((found.count, value), (1, 2));
    assert_eq!((bench.replay(executable), bench.run(graph)), (1, 2));
    ok!(cuGraphExecBatchMemOpNodeSetParams(executable, node, &third));
    assert_eq!(bench.replay(executable), 3);
}

#[test]
fn the_general_functions_take_what_they_give() {
    let bench = Bench::new();
    let (graph, nodes) = bench.chain(&[1, 2]);
    let executable = instantiate(graph);
    let mut two = get!(|found| cuGraphNodeGetParams(nodes[1], found));
    assert_eq!(two.type_, CU_GRAPH_NODE_TYPE_KERNEL);
    let third = get!(|node| cuGraphAddNode_v2(node, graph, &nodes[1], null(), 1, &mut two));
    let _ = get!(|node| cuGraphAddNode_v3(node, graph, &third, null(), 1, &mut two));
    ok!(cuGraphExecNodeSetParams(executable, nodes[0], &mut two));
    assert_eq!((bench.replay(executable), bench.run(graph)), (22, 1222));
    ok!(cuGraphNodeSetParams_v2(nodes[0], &mut two));
    assert_eq!(bench.run(graph), 2222);

    gives!(
        cuGraphExecNodeSetParams(executable, third, &mut two),
        INVALID
    );
    gives!(
        cuGraphNodeSetParams(third, &mut general(CU_GRAPH_NODE_TYPE_EMPTY)),
        INVALID
    );
    let other = Context::new().unwrap();
    two.__bindgen_anon_1.kernel.ctx = other.0;
    gives!(
        cuGraphNodeSetParams_v2(third, &mut two),
        CUDA_ERROR_INVALID_CONTEXT
    );
}

#[test]
fn a_node_stays_cooperative_when_its_parameters_change() {
    let bench = Bench::new();
    let id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    begin(bench.stream);
    let launched = bench.with_digit(1, |kernel| {
        code!(cuLaunchCooperativeKernel(
            kernel.func,
            1,
            1,
            1,
            1,
            1,
            1,
            0,
            bench.stream,
            kernel.kernelParams
        ))
    });
    let captured = end(bench.stream);
    if attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) == 0 {
        return assert_eq!(launched, CUDA_ERROR_NOT_SUPPORTED);
    }
    assert_eq!(launched, CUDA_SUCCESS);
    let (node, executable) = (nodes_of(captured)[0], instantiate(captured));
    let value = get!(|value| cuGraphKernelNodeGetAttribute(node, id, value));
    assert_eq!((code!(value.cooperative), bench.replay(executable)), (1, 1));

    let (built, nodes) = bench.chain(&[2]);
    gives!(
        cuGraphExecUpdate_v2(executable, built, &mut Default::default()),
        CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE
    );
    ok!(cuGraphKernelNodeSetAttribute(nodes[0], id, &value));
    let _ = get!(|info| cuGraphExecUpdate_v2(executable, built, info));
    assert_eq!(bench.replay(executable), 2);

    let code = bench.with_digit(3, |&kernel| {
        let huge = CUDA_KERNEL_NODE_PARAMS {
            gridDimX: 1 << 24,
            ..kernel
        };
        code!(cuGraphExecKernelNodeSetParams_v2(executable, node, &huge))
    });
    let launched = code!(cuGraphLaunch(executable, bench.stream));
    assert!([code, launched].contains(&CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE));
}
