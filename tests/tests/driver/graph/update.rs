//! Updating an executable from a whole graph.

use super::*;

fn refusal(executable: CUgraphExec, graph: CUgraph) -> (CUgraphExecUpdateResult, CUgraphNode) {
    let mut info = CUgraphExecUpdateResultInfo::default();
    gives!(
        cuGraphExecUpdate_v2(executable, graph, &mut info),
        CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE
    );
    (info.result, info.errorNode)
}

#[test]
fn nodes_are_paired_by_their_edges() {
    let bench = Bench::new();
    let (original, nodes) = bench.chain(&[1, 2]);
    let executable = instantiate(original);
    let backwards = graph();
    let (last, first) = (bench.add(backwards, &[], 4), bench.add(backwards, &[], 3));
    ok!(cuGraphAddDependencies(backwards, &first, &last, 1));
    let info = get!(|info| cuGraphExecUpdate_v2(executable, backwards, info));
    assert_eq!(info.result, CU_GRAPH_EXEC_UPDATE_SUCCESS);
    assert_eq!(bench.replay(executable), 34);

    // The original's nodes still name the executable's, and a disabled one stays so.
    ok!(cuGraphNodeSetEnabled(executable, nodes[0], 0));
    let result = get!(|result| cuGraphExecUpdate(executable, original, &mut null_mut(), result));
    assert_eq!(
        (result, bench.replay(executable)),
        (CU_GRAPH_EXEC_UPDATE_SUCCESS, 2)
    );
}

#[test]
fn a_refused_update_says_why_and_changes_nothing() {
    let bench = Bench::new();
    let executable = instantiate(bench.chain(&[1, 2]).0);
    let topology = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    assert_eq!(
        refusal(executable, bench.chain(&[3]).0),
        (topology, null_mut())
    );

    let (parallel, nodes) = bench.chain(&[3]);
    let second = bench.add(parallel, &[], 4);
    let (reason, node) = refusal(executable, parallel);
    assert!(reason == topology && [nodes[0], second].contains(&node));

    let retyped = graph();
    let first = empty(retyped, &[]);
    bench.add(retyped, &[first], 4);
    assert_eq!(
        refusal(executable, retyped),
        (CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, first)
    );

    let mut info = CUgraphExecUpdateResultInfo::default();
    gives!(
        cuGraphExecUpdate_v2(executable, null_mut(), &mut info),
        INVALID
    );
    assert_eq!(info.result, CU_GRAPH_EXEC_UPDATE_ERROR);
    let foreign = refusal(executable, Bench::new().chain(&[3, 4]).0).0;
    assert_eq!(
        foreign,
        CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE
    );
    assert_eq!(bench.replay(executable), 12);
}

#[test]
fn a_mismatched_dependency_is_named() {
    let _context = Context::new().unwrap();
    let build = |pick: usize| {
        let graph = graph();
        let roots = [empty(graph, &[]), empty(graph, &[])];
        empty(graph, &roots);
        (graph, empty(graph, &[roots[pick]]), roots[pick])
    };
    let (executable, (graph, node, from)) = (instantiate(build(0).0), build(1));
    let mut info = CUgraphExecUpdateResultInfo::default();
    gives!(
        cuGraphExecUpdate_v2(executable, graph, &mut info),
        CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE
    );
    assert_eq!((info.errorNode, info.errorFromNode), (node, from));
}

#[test]
fn rows_and_priorities_cannot_change() {
    let bench = Bench::new();
    let address = allocate(64);
    let rows = |height| {
        let (graph, fill) = (
            graph(),
            CUDA_MEMSET_NODE_PARAMS {
                pitch: 8,
                height,
                ..fill(address, 0)
            },
        );
        let _ = get!(|node| cuGraphAddMemsetNode(node, graph, null(), 0, &fill, bench.context.0));
        graph
    };
    assert_eq!(
        refusal(instantiate(rows(2)), rows(3)).0,
        CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED
    );

    let (graph, nodes) = bench.chain(&[1]);
    let flags = CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY.0.into();
    let executable = get!(|out| cuGraphInstantiateWithFlags(out, graph, flags));
    let value = CUkernelNodeAttrValue { priority: -1 };
    ok!(cuGraphKernelNodeSetAttribute(
        nodes[0],
        CU_LAUNCH_ATTRIBUTE_PRIORITY,
        &value
    ));
    assert_eq!(
        refusal(executable, graph),
        (CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED, nodes[0])
    );
}

#[test]
fn children_are_updated_too() {
    let bench = Bench::new();
    let around = |digits: &[u32]| {
        let ((parent, nodes), child) = (bench.chain(&[1]), bench.chain(digits).0);
        (
            parent,
            get!(|node| cuGraphAddChildGraphNode(node, parent, &nodes[0], 1, child)),
        )
    };
    let (graph, node) = around(&[2, 3]);
    let executable = instantiate(graph);
    ok!(cuGraphExecChildGraphNodeSetParams(
        executable,
        node,
        bench.chain(&[4, 5]).0
    ));
    gives!(
        cuGraphExecChildGraphNodeSetParams(executable, node, bench.chain(&[6]).0),
        INVALID
    );
    assert_eq!(bench.replay(executable), 145);
    let _ = get!(|info| cuGraphExecUpdate_v2(executable, around(&[6, 7]).0, info));
    assert_eq!(bench.replay(executable), 167);
}
