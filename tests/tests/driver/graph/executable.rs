//! Instantiating and launching.

use super::*;

#[test]
fn every_form_of_instantiation_outlives_its_graph() {
    let bench = Bench::new();
    let graph = bench.chain(&[1, 2]).0;
    let priority = u64::from(CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY.0);
    let mut parameters = CUDA_GRAPH_INSTANTIATE_PARAMS {
        flags: priority | u64::from(CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD.0),
        hUploadStream: bench.stream,
        result_out: CUDA_GRAPH_INSTANTIATE_ERROR,
        ..Default::default()
    };
    let executables = [
        get!(|out| cuGraphInstantiateWithParams(out, graph, &mut parameters)),
        get!(|out| cuGraphInstantiate(out, graph, null_mut(), null_mut(), 0)),
        get!(|out| cuGraphInstantiate_v2(out, graph, null_mut(), null_mut(), 0)),
    ];
    assert_eq!(parameters.result_out, CUDA_GRAPH_INSTANTIATE_SUCCESS);
    assert_eq!(
        get!(|flags| cuGraphExecGetFlags(executables[0], flags)),
        priority
    );
    gives!(
        cuGraphInstantiateWithFlags(&mut null_mut(), graph, 1 << 40),
        INVALID
    );
    ok!(cuGraphDestroy(graph));

    for executable in executables {
        ok!(cuGraphUpload(executable, bench.stream));
        assert_eq!(bench.take(), 0);
        ok!(cuGraphLaunch(executable, null_mut()));
        assert_eq!(bench.replay(executable), 1212);
        ok!(cuGraphExecDestroy(executable));
        gives!(cuGraphExecDestroy(executable), INVALID);
        gives!(cuGraphLaunch(executable, bench.stream), INVALID);
        gives!(cuGraphUpload(executable, bench.stream), INVALID);
        gives!(cuGraphExecGetFlags(executable, &mut 0), INVALID);
        gives!(cuGraphExecGetId(executable, &mut 0), INVALID);
    }
}

#[test]
fn a_cycle_is_refused_with_one_of_its_nodes() {
    let bench = Bench::new();
    let (graph, nodes) = bench.chain(&[1, 2, 3, 4]);
    ok!(cuGraphAddDependencies(graph, &nodes[2], &nodes[1], 1));
    let mut parameters = CUDA_GRAPH_INSTANTIATE_PARAMS::default();
    gives!(
        cuGraphInstantiateWithParams(&mut null_mut(), graph, &mut parameters),
        INVALID
    );
    assert_eq!(
        parameters.result_out,
        CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE
    );
    assert!(nodes[1..3].contains(&parameters.hErrNode_out));

    let (mut blamed, mut log) = (null_mut(), [0; 64]);
    gives!(
        cuGraphInstantiate_v2(&mut null_mut(), graph, &mut blamed, log.as_mut_ptr(), 64),
        INVALID
    );
    assert!(nodes[1..3].contains(&blamed) && !text(log.as_ptr()).is_empty());
    ok!(cuGraphRemoveDependencies(graph, &nodes[2], &nodes[1], 1));
    assert_eq!(bench.run(graph), 1234);
}

#[test]
fn launches_in_different_streams_follow_each_other_and_keep_their_parameters() {
    let bench = Bench::new();
    let (graph, nodes) = bench.chain(&[1]);
    let executable = instantiate(graph);
    delay(bench.stream);
    ok!(cuGraphLaunch(executable, bench.stream));
    bench.with_digit(2, |kernel| {
        ok!(cuGraphExecKernelNodeSetParams_v2(
            executable, nodes[0], kernel
        ))
    });
    ok!(cuGraphLaunch(executable, stream(CU_STREAM_DEFAULT)));
    ok!(cuGraphExecDestroy(executable));
    assert_eq!(bench.take(), 12);
}

#[test]
fn a_disabled_node_is_skipped() {
    let bench = Bench::new();
    let (graph, nodes) = bench.chain(&[1, 2, 3]);
    let other = empty(graph, &[]);
    let executable = instantiate(graph);
    for (enabled, expected) in [(0, 13), (1, 123)] {
        ok!(cuGraphNodeSetEnabled(executable, nodes[1], enabled));
        assert_eq!(
            get!(|found| cuGraphNodeGetEnabled(executable, nodes[1], found)),
            enabled
        );
        assert_eq!(bench.replay(executable), expected);
    }
    for refused in [other, bench.add(graph, &[], 4)] {
        gives!(cuGraphNodeSetEnabled(executable, refused, 0), INVALID);
        gives!(cuGraphNodeGetEnabled(executable, refused, &mut 0), INVALID);
    }
}

#[test]
fn a_graph_can_span_contexts() {
    let first = Bench::new();
    let second = Bench {
        number: first.number,
        ..Bench::new()
    };
    let (graph, nodes) = first.chain(&[1]);
    let middle = second.add(graph, &nodes, 2);
    first.add(graph, &[middle], 3);
    delay(second.stream);
    assert_eq!(second.run(graph), 123);
}

mod zluda {
    use super::*;

    #[test]
    fn a_launch_refuses_what_has_been_freed_or_unloaded() {
        isolated(&[], || {
            let bench = Bench::new();
            let (graph, address) = (graph(), allocate(4));
            let fill = fill(address, 1);
            let _ = get!(|node| cuGraphAddMemsetNode(node, graph, null(), 0, &fill, null_mut()));
            let (filling, appending) = (instantiate(graph), instantiate(bench.chain(&[1]).0));
            begin(bench.stream);
            ok!(cuStreamWriteValue32_v2(bench.stream, address, 1, 0));
            let writing = instantiate(end(bench.stream));
            ok!(cuMemFree_v2(address));
            gives!(cuGraphLaunch(filling, bench.stream), INVALID);
            gives!(cuGraphLaunch(writing, bench.stream), INVALID);
            ok!(cuModuleUnload(get!(|module| cuFuncGetModule(
                module,
                bench.function
            ))));
            gives!(
                cuGraphLaunch(appending, bench.stream),
                CUDA_ERROR_INVALID_HANDLE
            );
            bench.context.synchronize()
        });
    }

    #[test]
    fn a_launch_from_the_device_is_refused() {
        let _context = Context::new().unwrap();
        let flags = CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH.0.into();
        gives!(
            cuGraphInstantiateWithFlags(&mut null_mut(), graph(), flags),
            CUDA_ERROR_NOT_SUPPORTED
        );
    }
}
