//! Allocation and free nodes.

use super::*;

fn add_allocation(
    graph: CUgraph,
    after: &[CUgraphNode],
    size: usize,
) -> (CUgraphNode, CUdeviceptr) {
    let mut parameters = allocation(size);
    let node = get!(|node| cuGraphAddMemAllocNode(
        node,
        graph,
        after.as_ptr(),
        after.len(),
        &mut parameters
    ));
    (node, parameters.dptr)
}

fn allocation(bytesize: usize) -> CUDA_MEM_ALLOC_NODE_PARAMS {
    let mut parameters = CUDA_MEM_ALLOC_NODE_PARAMS {
        bytesize,
        ..Default::default()
    };
    parameters.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    parameters.poolProps.location = on_device(0);
    parameters
}

fn add_free(graph: CUgraph, after: &[CUgraphNode], address: CUdeviceptr) -> CUresult {
    code!(cuGraphAddMemFreeNode(
        &mut null_mut(),
        graph,
        after.as_ptr(),
        after.len(),
        address
    ))
}

/// A graph that allocates a word and stores 7 in it.
fn producer() -> (CUgraph, CUgraphNode, CUdeviceptr) {
    let graph = graph();
    let (node, address) = add_allocation(graph, &[], 4);
    let last =
        get!(|out| cuGraphAddMemsetNode(out, graph, &node, 1, &fill(address, 7), null_mut()));
    (graph, last, address)
}

#[test]
fn a_captured_allocation_serves_each_launch() {
    let bench = Bench::new();
    let stream = bench.stream;
    begin(stream);
    let address = get!(|address| cuMemAllocAsync(address, 4, stream));
    ok!(cuMemsetD32Async(address, 9, 1, stream));
    ok!(cuMemcpyDtoDAsync_v2(bench.number, address, 4, stream));
    ok!(cuMemFreeAsync(address, stream));
    let graph = end(stream);
    let (nodes, executable) = (nodes_of(graph), instantiate(graph));
    let found = get!(|found| cuGraphMemAllocNodeGetParams(nodes[0], found));
    assert_eq!((found.dptr, found.bytesize), (address, 4));
    assert_eq!(
        get!(|found| cuGraphMemFreeNodeGetParams(nodes[3], found)),
        address
    );
    ok!(cuGraphDestroy(graph));
    assert_eq!((bench.replay(executable), bench.replay(executable)), (9, 9));
    gives!(cuMemFree_v2(address), INVALID);
}

#[test]
fn memory_that_outlasts_a_launch_must_be_freed_before_the_next() {
    let bench = Bench::new();
    let (graph, _, address) = producer();
    let (executable, consumer) = (instantiate(graph), super::graph());
    ok!(add_free(consumer, &[], address));
    let consumer = instantiate(consumer);
    let frees: [&dyn Fn() -> CUresult; 3] = [
        &|| code!(cuMemFree_v2(address)),
        &|| code!(cuMemFreeAsync(address, bench.stream)),
        &|| code!(cuGraphLaunch(consumer, bench.stream)),
    ];
    for free in frees {
        ok!(cuGraphLaunch(executable, bench.stream));
        gives!(cuGraphLaunch(executable, bench.stream), INVALID);
        assert_eq!(read_u32(address), 7);
        ok!(free());
        gives!(free(), INVALID);
    }
}

#[test]
fn auto_free_allows_a_relaunch_and_the_memory_outlives_the_graph() {
    let bench = Bench::new();
    let (graph, _, address) = producer();
    let flags = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH.0.into();
    let executable = get!(|out| cuGraphInstantiateWithFlags(out, graph, flags));
    ok!(cuGraphLaunch(executable, bench.stream));
    ok!(cuGraphLaunch(executable, bench.stream));
    ok!(cuGraphExecDestroy(executable));
    ok!(cuGraphDestroy(graph));
    assert_eq!(read_u32(address), 7);
    ok!(cuMemFree_v2(address));
}

#[test]
fn memory_nodes_restrict_their_graph() {
    let bench = Bench::new();
    let (graph, last, address) = producer();
    let first = dependencies_of(last)[0];
    gives!(add_free(graph, &[last], bench.number), INVALID);
    ok!(add_free(graph, &[last], address));
    gives!(add_free(graph, &[last], address), INVALID);
    gives!(add_free(super::graph(), &[], address), INVALID);
    gives!(
        cuGraphAddMemAllocNode(&mut null_mut(), graph, null(), 0, &mut allocation(0)),
        INVALID
    );
    let mut same = get!(|found| cuGraphNodeGetParams(first, found));
    gives!(
        cuGraphNodeSetParams(first, &mut same),
        CUDA_ERROR_NOT_SUPPORTED
    );

    let executable = instantiate(graph);
    let refused = code!([
        cuGraphInstantiateWithFlags(&mut null_mut(), graph, 0),
        cuGraphClone(&mut null_mut(), graph),
        cuGraphDestroyNode(last),
        cuGraphRemoveDependencies(graph, &first, &last, 1),
        cuGraphAddChildGraphNode(&mut null_mut(), super::graph(), null(), 0, graph),
    ]);
    assert!(!refused.contains(&CUDA_SUCCESS), "{refused:?}");
    ok!(cuGraphExecDestroy(executable));
    let parent = super::graph();
    ok!(move_into(parent, graph));
    gives!(
        cuGraphAddMemAllocNode(&mut null_mut(), graph, null(), 0, &mut allocation(4)),
        INVALID
    );
    bench.run(parent);
}

#[test]
fn a_new_executable_gets_the_memory_when_the_old_one_is_done_with_it() {
    isolated(&[], || {
        let bench = Bench::new();
        let graph = graph();
        let (allocation, address) = add_allocation(graph, &[], 4);
        let user = bench.add(graph, &[allocation], 1);
        ok!(add_free(graph, &[user], address));
        let old = instantiate(graph);
        delay(bench.stream);
        ok!(cuGraphLaunch(old, bench.stream));
        ok!(cuGraphExecDestroy(old));

        bench.with_digit(2, |two| ok!(cuGraphKernelNodeSetParams_v2(user, two)));
        // Another priority has other hardware queues.
        let urgent = get!(|out| cuStreamCreateWithPriority(out, 0, -1));
        ok!(cuGraphLaunch(instantiate(graph), urgent));
        assert_eq!(bench.take(), 12);
        Ok(())
    });
}

#[test]
fn an_impossible_allocation_leaves_the_graph_as_it_was() {
    let bench = Bench::new();
    let (graph, nodes) = bench.chain(&[1]);
    gives!(
        cuGraphAddMemAllocNode(&mut null_mut(), graph, null(), 0, &mut allocation(1 << 50)),
        CUDA_ERROR_OUT_OF_MEMORY
    );
    assert_eq!((nodes_of(graph), bench.run(graph)), (nodes, 1));
}

mod zluda {
    use super::*;

    #[test]
    fn only_an_allocation_that_follows_a_free_gets_its_memory() {
        let _context = Context::new().unwrap();
        let (graph, last, address) = producer();
        let free = get!(|node| cuGraphAddMemFreeNode(node, graph, &last, 1, address));
        assert_ne!(add_allocation(graph, &[last], 4).1, address);
        assert_eq!(
            add_allocation(graph, &[empty(graph, &[free])], 4).1,
            address
        );
        assert_ne!(add_allocation(graph, &[free], 4).1, address);
    }

    #[test]
    fn the_attributes_count_a_graphs_memory_until_it_is_gone() {
        isolated(&[], || {
            const SIZE: u64 = 8 << 20;
            let bench = Bench::new();
            let usage = || {
                [0, 1, 2, 3].map(|attribute| {
                    let (attribute, mut bytes) = (CUgraphMem_attribute(attribute), 0_u64);
                    ok!(cuDeviceGetGraphMemAttribute(
                        0,
                        attribute,
                        (&raw mut bytes).cast()
                    ));
                    bytes
                })
            };
            let reset = |attribute, mut value: u64| {
                code!(cuDeviceSetGraphMemAttribute(
                    0,
                    attribute,
                    (&raw mut value).cast()
                ))
            };
            let graph = graph();
            let (node, address) = add_allocation(graph, &[], SIZE as usize);
            ok!(add_free(graph, &[node], address));
            bench.run(graph);
            bench.context.synchronize()?;
            assert_eq!(usage(), [SIZE; 4]);
            let before = free_memory();

            ok!(cuGraphDestroy(graph));
            ok!(cuDeviceGraphMemTrim(0));
            assert!(free_memory() >= before + SIZE as usize);
            gives!(reset(CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, 1), INVALID);
            gives!(reset(CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT, 0), INVALID);
            ok!(reset(CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, 0));
            assert_eq!(usage(), [0, 0, 0, SIZE]);
            gives!(cuDeviceGraphMemTrim(99), CUDA_ERROR_INVALID_DEVICE);
            gives!(
                cuDeviceGetGraphMemAttribute(0, CUgraphMem_attribute(0), null_mut()),
                INVALID
            );
            Ok(())
        });
    }
}
