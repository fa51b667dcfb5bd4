//! Conditional nodes.

use super::*;

fn condition(bench: &Bench, graph: CUgraph, value: u32) -> u64 {
    let (context, flags) = (bench.context.0, CU_GRAPH_COND_ASSIGN_DEFAULT);
    get!(|handle| cuGraphConditionalHandleCreate(handle, graph, context, value, flags))
}

/// A conditional node and its bodies.
fn branch(
    bench: &Bench,
    graph: CUgraph,
    after: &[CUgraphNode],
    (handle, type_, size): (u64, CUgraphConditionalNodeType, u32),
) -> std::result::Result<(CUgraphNode, Vec<CUgraph>), CUresult> {
    let (mut node, mut parameters) = (null_mut(), general(CU_GRAPH_NODE_TYPE_CONDITIONAL));
    parameters.__bindgen_anon_1.conditional = CUDA_CONDITIONAL_NODE_PARAMS {
        handle,
        type_,
        size,
        phGraph_out: null_mut(),
        ctx: bench.context.0,
    };
    let code = code!(cuGraphAddNode(
        &mut node,
        graph,
        after.as_ptr(),
        after.len(),
        &mut parameters
    ));
    let body = |index| {
        code!(
            *parameters
                .__bindgen_anon_1
                .conditional
                .phGraph_out
                .add(index)
        )
    };
    match code {
        CUDA_SUCCESS => Ok((node, (0..size as usize).map(body).collect())),
        _ => Err(code),
    }
}

/// Appends 7, then the number of the chosen body counting from one, then 9.
fn choice(bench: &Bench, kind: CUgraphConditionalNodeType, size: u32, value: u32) -> CUgraph {
    let (graph, first) = bench.chain(&[7]);
    let handle = condition(bench, graph, value);
    let (node, bodies) = branch(bench, graph, &first, (handle, kind, size)).unwrap();
    for (body, digit) in bodies.into_iter().zip(1..) {
        bench.add(body, &[], digit);
    }
    bench.add(graph, &[node], 9);
    graph
}

#[test]
fn the_value_selects_a_body() {
    let bench = Bench::new();
    let (when, switch) = (CU_GRAPH_COND_TYPE_IF, CU_GRAPH_COND_TYPE_SWITCH);
    for (kind, size, value, expected) in [
        (when, 1, 5, 719),
        (when, 1, 0, 79),
        (when, 2, 0, 729),
        (switch, 3, 0, 719),
        (switch, 3, 2, 739),
        (switch, 3, 3, 79),
        (CU_GRAPH_COND_TYPE_WHILE, 1, 0, 79),
    ] {
        assert_eq!(bench.run(choice(&bench, kind, size, value)), expected);
    }
    let executable = instantiate(choice(&bench, switch, 3, 0));
    let _ = get!(|info| cuGraphExecUpdate_v2(executable, choice(&bench, switch, 3, 1), info));
    assert_eq!(bench.replay(executable), 729);
}

#[test]
fn a_kernel_ends_a_loop_with_a_nested_branch() {
    let bench = Bench::new();
    let ptx = concat!(include_str!("conditional.ptx"), "\0");
    let module = get!(|module| cuModuleLoadData(module, ptx.as_ptr().cast()));
    let below = get!(|function| cuModuleGetFunction(function, module, c"below".as_ptr()));
    let (graph, stream) = (graph(), bench.stream);
    let (outer, inner) = (condition(&bench, graph, 1), condition(&bench, graph, 1));
    let (node, body) = branch(&bench, graph, &[], (outer, CU_GRAPH_COND_TYPE_WHILE, 1)).unwrap();
    let (first, nested) = branch(&bench, body[0], &[], (inner, CU_GRAPH_COND_TYPE_IF, 1)).unwrap();
    bench.add(nested[0], &[], 1);

    let mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    ok!(cuStreamBeginCaptureToGraph(
        stream,
        body[0],
        &first,
        null(),
        1,
        mode
    ));
    ok!(bench.launch(stream, 2));
    let mut values = [outer, bench.number, 10_000];
    let mut arguments = values
        .each_mut()
        .map(|value| std::ptr::from_mut(value).cast());
    ok!(cuLaunchKernel(
        below,
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        stream,
        arguments.as_mut_ptr(),
        null_mut()
    ));
    ok!(cuStreamEndCapture(stream, null_mut()));
    bench.add(graph, &[node], 9);

    let executable = instantiate(graph);
    assert_eq!(
        [bench.replay(executable), bench.replay(executable)],
        [1_212_129; 2]
    );
}

#[test]
fn conditions_and_their_graphs_are_restricted() {
    let bench = Bench::new();
    let (graph, other, when) = (graph(), graph(), CU_GRAPH_COND_TYPE_IF);
    let (handle, foreign) = (condition(&bench, graph, 0), condition(&bench, other, 0));
    gives!(
        cuGraphConditionalHandleCreate(&mut 0, graph, bench.context.0, 0, 2),
        INVALID
    );
    for bad in [
        (handle, when, 0),
        (handle, when, 3),
        (foreign, when, 1),
        (handle, CU_GRAPH_COND_TYPE_WHILE, 2),
    ] {
        assert_eq!(branch(&bench, graph, &[], bad), Err(INVALID));
    }
    assert_eq!(
        branch(&bench, graph, &[null_mut()], (handle, when, 1)),
        Err(INVALID)
    );
    let body = branch(&bench, graph, &[], (handle, when, 1)).unwrap().1[0];
    assert_eq!(branch(&bench, graph, &[], (handle, when, 1)), Err(INVALID));
    assert!(code!(cuGraphClone(&mut null_mut(), graph)) != CUDA_SUCCESS);
    gives!(cuGraphDestroy(body), INVALID);
    ok!(cuGraphDestroy(graph));
    gives!(cuGraphGetId(body, &mut 0), INVALID);
}

/// A graph with one conditional node, and the body of that.
fn with_body(bench: &Bench) -> (CUgraph, CUgraph) {
    let graph = graph();
    let when = (condition(bench, graph, 1), CU_GRAPH_COND_TYPE_IF, 1);
    (graph, branch(bench, graph, &[], when).unwrap().1[0])
}

#[test]
fn a_body_has_only_device_work_of_its_own_context() {
    extern "C" fn nothing(_: *mut c_void) {}
    let (other, bench) = (Bench::new(), Bench::new());
    let host = CUDA_HOST_NODE_PARAMS {
        fn_: Some(nothing),
        userData: null_mut(),
    };
    let misfits: [&dyn Fn(CUgraph) -> CUgraphNode; 4] = [
        &|to| get!(|node| cuGraphAddHostNode(node, to, null(), 0, &host)),
        &|to| get!(|node| cuGraphAddEventRecordNode(node, to, null(), 0, event())),
        &|to| get!(|node| cuGraphAddEventWaitNode(node, to, null(), 0, event())),
        &|to| other.add(to, &[], 1),
    ];
    for (add_misfit, nested) in misfits.iter().flat_map(|add| [(add, false), (add, true)]) {
        let (outer, mut place) = with_body(&bench);
        bench.add(place, &[], 2);
        if nested {
            let child = get!(|node| cuGraphAddChildGraphNode(node, place, null(), 0, graph()));
            place = get!(|inner| cuGraphChildGraphNodeGetGraph(child, inner));
        }
        let (misfit, mut parameters) = (add_misfit(place), Default::default());
        gives!(
            cuGraphInstantiateWithParams(&mut null_mut(), outer, &mut parameters),
            INVALID
        );
        assert_eq!(parameters.hErrNode_out, misfit);
        ok!(cuGraphDestroyNode(misfit));
        assert_eq!(bench.run(outer), 2);
    }
}

#[test]
fn destroying_a_graph_with_conditions_waits_for_nothing() {
    isolated(&[], || {
        let bench = Bench::new();
        let (graph, _) = with_body(&bench);
        let (executable, _gate) = (instantiate(graph), gate(bench.stream));
        ok!(cuGraphDestroy(graph));
        code!(cuGraphExecDestroy(executable)).check()
    });
}

mod zluda {
    use super::*;

    /// Two executables would share the condition's word.
    #[test]
    fn a_moved_childs_condition_allows_one_executable() {
        let bench = Bench::new();
        let (parent, child) = (graph(), choice(&bench, CU_GRAPH_COND_TYPE_IF, 1, 1));
        ok!(move_into(parent, child));
        assert_eq!(bench.replay(instantiate(parent)), 719);
        gives!(
            cuGraphInstantiateWithFlags(&mut null_mut(), parent, 0),
            INVALID
        );
    }
}
