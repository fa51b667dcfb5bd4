//! Nodes, edges, clones and child graphs.

use super::*;

#[test]
fn a_diamond_is_described_as_it_was_built() {
    let _context = Context::new().unwrap();
    let graph = graph();
    let top = empty(graph, &[]);
    let (left, right) = (empty(graph, &[top]), empty(graph, &[top]));
    let bottom = empty(graph, &[right, left]);

    assert_eq!(nodes_of(graph), [top, left, right, bottom]);
    assert_eq!(
        list(|out, count| code!(cuGraphGetRootNodes(graph, out, count))),
        [top]
    );
    assert_eq!(dependencies_of(bottom), [right, left]);
    let dependents = list(|out, count| code!(cuGraphNodeGetDependentNodes(top, out, count)));
    assert_eq!(dependents, [left, right]);
    assert_eq!(kind(top), CU_GRAPH_NODE_TYPE_EMPTY);
    assert_eq!(
        get!(|found| cuGraphNodeGetContainingGraph(left, found)),
        graph
    );

    let (mut from, mut to, mut count) = ([top; 5], [top; 5], 5);
    ok!(cuGraphGetEdges(
        graph,
        from.as_mut_ptr(),
        to.as_mut_ptr(),
        &mut count
    ));
    let edges: Vec<_> = from.into_iter().zip(to).collect();
    assert_eq!((count, edges[4]), (4, (null_mut(), null_mut())));
    for edge in [(top, left), (top, right), (left, bottom), (right, bottom)] {
        assert!(edges.contains(&edge));
    }
    let (mut few, mut count) = ([null_mut(); 2], 1);
    ok!(cuGraphGetNodes(graph, few.as_mut_ptr(), &mut count));
    assert_eq!((count, few), (1, [top, null_mut()]));
}

#[test]
fn identifiers_tell_things_apart() {
    let _context = Context::new().unwrap();
    let graphs = [graph(), graph()];
    let nodes = [graphs[0], graphs[0], graphs[1]].map(|graph| empty(graph, &[]));
    let ids = graphs.map(|graph| get!(|id| cuGraphGetId(graph, id)));
    let executables = graphs.map(|graph| get!(|id| cuGraphExecGetId(instantiate(graph), id)));
    let local = nodes.map(|node| get!(|id| cuGraphNodeGetLocalId(node, id)));
    let tools = nodes.map(|node| get!(|id| cuGraphNodeGetToolsId(node, id)));
    assert!(ids[0] != ids[1] && executables[0] != executables[1] && local[0] != local[1]);
    assert!(tools[0] != tools[1] && tools[0] != tools[2]);
}

#[test]
fn edges_decide_the_order() {
    let bench = Bench::new();
    let graph = graph();
    let [a, b, c] = [1, 2, 3].map(|digit| bench.add(graph, &[], digit));
    ok!(cuGraphAddDependencies(
        graph,
        [c, b].as_ptr(),
        [b, a].as_ptr(),
        2
    ));
    assert_eq!(bench.run(graph), 321);

    ok!(cuGraphRemoveDependencies(graph, &c, &b, 1));
    ok!(cuGraphAddDependencies(graph, &a, &c, 1));
    assert_eq!(bench.run(graph), 213);

    ok!(cuGraphDestroyNode(a));
    assert!(dependencies_of(c).is_empty());
    ok!(cuGraphAddDependencies(graph, &c, &b, 1));
    assert_eq!(bench.run(graph), 32);
}

#[test]
fn bad_edges_change_nothing() {
    let bench = Bench::new();
    let (graph, nodes) = bench.chain(&[1, 2]);
    let (a, b, c) = (nodes[0], nodes[1], empty(graph, &[]));
    let foreign = empty(super::graph(), &[]);
    for (from, to) in [(a, b), (a, a), (a, c), (foreign, a), (a, null_mut())] {
        gives!(
            cuGraphAddDependencies(graph, [a, from].as_ptr(), [c, to].as_ptr(), 2),
            INVALID
        );
    }
    gives!(
        cuGraphRemoveDependencies(graph, [a, b].as_ptr(), [b, a].as_ptr(), 2),
        INVALID
    );
    for after in [[a, a], [a, foreign]] {
        gives!(
            cuGraphAddEmptyNode(&mut null_mut(), graph, after.as_ptr(), 2),
            INVALID
        );
    }
    gives!(
        cuGraphAddEmptyNode(&mut null_mut(), graph, null(), 1),
        INVALID
    );
    ok!(cuGraphAddDependencies(graph, null(), null(), 0));
    assert_eq!(
        get!(|count| cuGraphGetEdges(graph, null_mut(), null_mut(), count)),
        1
    );
    assert_eq!(nodes_of(graph).len(), 3);
}

#[test]
fn edge_data_is_kept_and_never_dropped_in_silence() {
    let bench = Bench::new();
    let graph = graph();
    let (b, a, other) = (
        bench.add(graph, &[], 2),
        bench.add(graph, &[], 1),
        empty(graph, &[]),
    );
    let data = CUgraphEdgeData {
        from_port: CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC as u8,
        type_: CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC.0 as u8,
        ..Default::default()
    };
    gives!(
        cuGraphAddDependencies_v2(graph, &a, &other, &data, 1),
        INVALID
    );
    let bad = CUgraphEdgeData { to_port: 1, ..data };
    gives!(cuGraphAddDependencies_v2(graph, &a, &b, &bad, 1), INVALID);
    ok!(cuGraphAddDependencies_v2(graph, &a, &b, &data, 1));
    assert_eq!(bench.run(graph), 12);

    let (mut from, mut to) = (null_mut(), null_mut());
    for found in [
        get!(|found| cuGraphGetEdges_v2(graph, &mut from, &mut to, found, &mut 1)),
        get!(|found| cuGraphNodeGetDependencies_v2(b, &mut from, found, &mut 1)),
        get!(|found| cuGraphNodeGetDependentNodes_v2(a, &mut to, found, &mut 1)),
    ] {
        assert_eq!((found.from_port, found.type_), (1, 1));
    }
    assert_eq!((from, to), (a, b));
    gives!(
        cuGraphGetEdges(graph, &mut from, &mut to, &mut 1),
        CUDA_ERROR_LOSSY_QUERY
    );
    gives!(
        cuGraphNodeGetDependencies(b, &mut from, &mut 1),
        CUDA_ERROR_LOSSY_QUERY
    );
    gives!(cuGraphRemoveDependencies(graph, &a, &b, 1), INVALID);
    ok!(cuGraphRemoveDependencies_v2(graph, &a, &b, &data, 1));
    assert!(dependencies_of(b).is_empty());
}

#[test]
fn destroyed_and_foreign_handles_are_refused() {
    let bench = Bench::new();
    let (stale, nodes) = bench.chain(&[1]);
    ok!(cuGraphDestroy(stale));
    for graph in [stale, null_mut(), bench.stream.cast()] {
        gives!(cuGraphDestroy(graph), INVALID);
        gives!(cuGraphClone(&mut null_mut(), graph), INVALID);
        gives!(cuGraphGetId(graph, &mut 0), INVALID);
        gives!(cuGraphGetNodes(graph, null_mut(), &mut 0), INVALID);
        gives!(cuGraphGetRootNodes(graph, null_mut(), &mut 0), INVALID);
        gives!(
            cuGraphAddEmptyNode(&mut null_mut(), graph, null(), 0),
            INVALID
        );
        gives!(
            cuGraphInstantiateWithFlags(&mut null_mut(), graph, 0),
            INVALID
        );
    }
    for node in [nodes[0], null_mut(), graph().cast()] {
        gives!(cuGraphDestroyNode(node), INVALID);
        gives!(cuGraphNodeGetType(node, &mut CUgraphNodeType(0)), INVALID);
        gives!(cuGraphNodeGetLocalId(node, &mut 0), INVALID);
        gives!(cuGraphNodeGetToolsId(node, &mut 0), INVALID);
        gives!(
            cuGraphNodeGetContainingGraph(node, &mut null_mut()),
            INVALID
        );
        gives!(
            cuGraphNodeGetDependentNodes(node, null_mut(), &mut 0),
            INVALID
        );
        gives!(cuGraphNodeGetParams(node, &mut Default::default()), INVALID);
    }
    gives!(cuGraphCreate(&mut null_mut(), 1), INVALID);
}

#[test]
fn a_clone_is_independent() {
    let bench = Bench::new();
    let (original, nodes) = bench.chain(&[1, 2]);
    let child = bench.chain(&[3]).0;
    let _ = get!(|node| cuGraphAddChildGraphNode(node, original, &nodes[1], 1, child));
    let clone = get!(|clone| cuGraphClone(clone, original));
    let second = get!(|found| cuGraphNodeFindInClone(found, nodes[1], clone));
    bench.with_digit(7, |kernel| {
        ok!(cuGraphKernelNodeSetParams_v2(second, kernel))
    });
    assert_eq!(bench.run(original), 123);

    let later = empty(original, &[]);
    gives!(
        cuGraphNodeFindInClone(&mut null_mut(), later, clone),
        INVALID
    );
    ok!(cuGraphDestroy(original));
    assert_eq!(bench.run(clone), 173);
}

#[test]
fn a_child_runs_whole_between_its_neighbours() {
    let bench = Bench::new();
    let (parent, child) = (graph(), bench.chain(&[2, 3]).0);
    let last = bench.add(parent, &[], 5);
    let node = get!(|node| cuGraphAddChildGraphNode(node, parent, null(), 0, child));
    let first = bench.add(parent, &[], 1);
    ok!(cuGraphAddDependencies(
        parent,
        [first, node].as_ptr(),
        [node, last].as_ptr(),
        2
    ));
    ok!(cuGraphDestroy(child));
    assert_eq!(bench.run(parent), 1235);

    let embedded = get!(|graph| cuGraphChildGraphNodeGetGraph(node, graph));
    bench.add(embedded, &nodes_of(embedded)[1..], 4);
    assert_eq!(bench.run(parent), 12345);
    gives!(cuGraphDestroy(embedded), INVALID);
    gives!(
        cuGraphChildGraphNodeGetGraph(first, &mut null_mut()),
        INVALID
    );

    let mut other = general(CU_GRAPH_NODE_TYPE_GRAPH);
    other.__bindgen_anon_1.graph.graph = bench.chain(&[9]).0;
    ok!(cuGraphNodeSetParams(node, &mut other));
    assert_eq!(bench.run(parent), 195);
}

#[test]
fn a_moved_child_belongs_to_its_parent() {
    let bench = Bench::new();
    let (parent, child) = (graph(), bench.chain(&[4]).0);
    gives!(move_into(parent, parent), INVALID);
    ok!(move_into(parent, child));
    gives!(move_into(child, parent), INVALID);
    gives!(move_into(graph(), child), INVALID);
    gives!(
        cuGraphInstantiateWithFlags(&mut null_mut(), child, 0),
        INVALID
    );
    assert_eq!(bench.run(parent), 4);
    ok!(cuGraphDestroy(parent));
    gives!(cuGraphGetId(child, &mut 0), INVALID);
}

mod zluda {
    use super::*;

    #[test]
    fn long_chains_and_deep_nesting_need_no_stack() {
        const SIZE: usize = 20_000;
        let bench = Bench::new();
        let (mut graph, last) = bench.chain(&[2]);
        let mut first = last[0];
        for _ in 0..SIZE {
            let earlier = empty(graph, &[]);
            ok!(cuGraphAddDependencies(graph, &earlier, &first, 1));
            first = earlier;
        }
        ok!(cuGraphAddDependencies(
            graph,
            &bench.add(graph, &[], 1),
            &first,
            1
        ));
        for _ in 0..SIZE {
            let parent = super::graph();
            ok!(move_into(parent, graph));
            graph = parent;
        }
        let (executable, clone) = (instantiate(graph), get!(|clone| cuGraphClone(clone, graph)));
        let _ = get!(|info| cuGraphExecUpdate_v2(executable, clone, info));
        ok!(cuGraphDestroy(graph));
        ok!(cuGraphDestroy(clone));
        assert_eq!(bench.replay(executable), 12);
    }

    #[test]
    fn dot_output_has_the_nodes_and_edges() {
        let bench = Bench::new();
        let (graph, nodes) = bench.chain(&[1]);
        let after = empty(graph, &nodes);
        let folder = tempfile::tempdir().unwrap();
        let print = |name: &str, flags| {
            let path = folder.path().join(name);
            let name = CString::new(path.to_str().unwrap()).unwrap();
            let code = code!(cuGraphDebugDotPrint(graph, name.as_ptr(), flags));
            (code, std::fs::read_to_string(path).unwrap_or_default())
        };
        let id = get!(|id| cuGraphGetId(graph, id));
        let [from, to] = [nodes[0], after].map(|node| get!(|id| cuGraphNodeGetLocalId(node, id)));
        let edge = format!("\"graph_{id}_node_{from}\" -> \"graph_{id}_node_{to}\"");
        let plain = print("plain.dot", 0).1;
        assert!(plain.starts_with("digraph") && plain.contains(&edge) && plain.contains("append"));
        let verbose = print("verbose.dot", CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE.0).1;
        assert!(verbose.contains("grid") && !plain.contains("grid"));
        assert_eq!(print("missing/graph.dot", 0).0, CUDA_ERROR_OPERATING_SYSTEM);
    }
}
