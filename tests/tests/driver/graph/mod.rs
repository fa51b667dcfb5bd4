//! Graphs. Most tests append digits to a number, which shows what ran and in which order.
//!
//! A capture in the global mode would forbid other tests' calls, so those tests are isolated.

mod capture;
mod capture_rules;
mod conditional;
mod executable;
mod memory;
mod nodes;
mod structure;
mod update;
mod user_object;

use crate::support::*;

const INVALID: CUresult = CUDA_ERROR_INVALID_VALUE;

/// A context with the kernel, a number that starts as zero, and a blocking stream.
struct Bench {
    context: Context,
    function: CUfunction,
    number: CUdeviceptr,
    stream: CUstream,
}

impl Bench {
    fn new() -> Self {
        let context = Context::new().unwrap();
        let ptx = concat!(include_str!("append.ptx"), "\0");
        let module = get!(|module| cuModuleLoadData(module, ptx.as_ptr().cast()));
        Self {
            function: get!(|function| cuModuleGetFunction(function, module, c"append".as_ptr())),
            number: context.upload(&[0_u32]).unwrap().address,
            stream: stream(CU_STREAM_DEFAULT),
            context,
        }
    }

    /// Lends the parameters of a node that appends `digit`.
    fn with_digit<T>(&self, digit: u32, use_them: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> T) -> T {
        let mut arguments = [
            (&raw const digit).cast_mut().cast(),
            (&raw const self.number).cast_mut().cast(),
        ];
        use_them(&CUDA_KERNEL_NODE_PARAMS {
            func: self.function,
            gridDimX: 1,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: 1,
            blockDimY: 1,
            blockDimZ: 1,
            kernelParams: arguments.as_mut_ptr(),
            ..Default::default()
        })
    }

    fn add(&self, graph: CUgraph, after: &[CUgraphNode], digit: u32) -> CUgraphNode {
        self.with_digit(digit, |kernel| {
            get!(|node| cuGraphAddKernelNode_v2(node, graph, after.as_ptr(), after.len(), kernel))
        })
    }

    /// A graph that appends the digits one after another.
    fn chain(&self, digits: &[u32]) -> (CUgraph, Vec<CUgraphNode>) {
        let (graph, mut nodes) = (graph(), Vec::new());
        for &digit in digits {
            nodes.push(self.add(graph, nodes.last().copied().as_slice(), digit));
        }
        (graph, nodes)
    }

    fn launch(&self, stream: CUstream, digit: u32) -> CUresult {
        self.with_digit(digit, |kernel| {
            let (function, arguments) = (kernel.func, kernel.kernelParams);
            code!(cuLaunchKernel(
                function,
                1,
                1,
                1,
                1,
                1,
                1,
                0,
                stream,
                arguments,
                null_mut()
            ))
        })
    }

    /// Gives the number once the stream is done, and resets it.
    fn take(&self) -> u32 {
        let number = read_u32(self.number);
        ok!(cuMemsetD32_v2(self.number, 0, 1));
        number
    }

    fn replay(&self, executable: CUgraphExec) -> u32 {
        ok!(cuGraphLaunch(executable, self.stream));
        self.take()
    }

    fn run(&self, graph: CUgraph) -> u32 {
        let executable = instantiate(graph);
        let number = self.replay(executable);
        ok!(cuGraphExecDestroy(executable));
        number
    }
}

fn graph() -> CUgraph {
    get!(|graph| cuGraphCreate(graph, 0))
}

fn empty(graph: CUgraph, after: &[CUgraphNode]) -> CUgraphNode {
    get!(|node| cuGraphAddEmptyNode(node, graph, after.as_ptr(), after.len()))
}

fn instantiate(graph: CUgraph) -> CUgraphExec {
    get!(|executable| cuGraphInstantiateWithFlags(executable, graph, 0))
}

fn kind(node: CUgraphNode) -> CUgraphNodeType {
    get!(|kind| cuGraphNodeGetType(node, kind))
}

/// Asks for a count, and then for that many nodes.
fn list(query: impl Fn(*mut CUgraphNode, *mut usize) -> CUresult) -> Vec<CUgraphNode> {
    let mut count = get!(|count| query(null_mut(), count));
    let mut nodes = vec![null_mut(); count];
    ok!(query(nodes.as_mut_ptr(), &mut count));
    nodes
}

fn nodes_of(graph: CUgraph) -> Vec<CUgraphNode> {
    list(|nodes, count| code!(cuGraphGetNodes(graph, nodes, count)))
}

fn dependencies_of(node: CUgraphNode) -> Vec<CUgraphNode> {
    list(|nodes, count| code!(cuGraphNodeGetDependencies(node, nodes, count)))
}

fn begin(stream: CUstream) {
    ok!(cuStreamBeginCapture_v2(
        stream,
        CU_STREAM_CAPTURE_MODE_THREAD_LOCAL
    ));
}

fn end(stream: CUstream) -> CUgraph {
    get!(|graph| cuStreamEndCapture(stream, graph))
}

fn status(stream: CUstream) -> CUstreamCaptureStatus {
    get!(|status| cuStreamIsCapturing(stream, status))
}

/// Makes `waiter` wait for the present work of `source`.
fn follow(waiter: CUstream, source: CUstream) {
    let event = event();
    ok!(cuEventRecord(event, source));
    ok!(cuStreamWaitEvent(waiter, event, 0));
}

fn fill(dst: CUdeviceptr, value: u32) -> CUDA_MEMSET_NODE_PARAMS {
    CUDA_MEMSET_NODE_PARAMS {
        dst,
        pitch: 0,
        value,
        elementSize: 4,
        width: 1,
        height: 1,
    }
}

fn copy(to: CUdeviceptr, from: CUdeviceptr) -> CUDA_MEMCPY3D {
    CUDA_MEMCPY3D {
        dstMemoryType: CU_MEMORYTYPE_UNIFIED,
        dstDevice: to,
        srcMemoryType: CU_MEMORYTYPE_UNIFIED,
        srcDevice: from,
        WidthInBytes: 4,
        Height: 1,
        Depth: 1,
        ..Default::default()
    }
}

fn general(type_: CUgraphNodeType) -> CUgraphNodeParams {
    CUgraphNodeParams {
        type_,
        ..Default::default()
    }
}

/// Makes `child` a node of `parent` without cloning it.
fn move_into(parent: CUgraph, child: CUgraph) -> CUresult {
    let mut parameters = general(CU_GRAPH_NODE_TYPE_GRAPH);
    parameters.__bindgen_anon_1.graph = CUDA_CHILD_GRAPH_NODE_PARAMS {
        graph: child,
        ownership: CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE,
    };
    code!(cuGraphAddNode(
        &mut null_mut(),
        parent,
        null(),
        0,
        &mut parameters
    ))
}
