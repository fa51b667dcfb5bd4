//! The host's cost of each node of a graph, as graphs grow from 1,000 to 100,000 nodes.

#![allow(clippy::undocumented_unsafe_blocks)]

use std::ptr::null_mut;

use zluda_tests::api::*;
use zluda_tests::{Check, Context, Result, output};

const PTX: &str = "\
.version 8.0
.target sm_75
.address_size 64
.visible .entry count(.param .u64 counter)
{
    .reg .u64 %counter;
    ld.param.u64 %counter, [counter];
    red.global.add.u32 [%counter], 1;
    ret;
}
\0";

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const STAGES: [&str; 6] = [
    "build",
    "capture",
    "instantiate",
    "update",
    "launch",
    "destroy",
];
const RUNS: usize = 3;

fn main() -> Result {
    let context = Context::new()?;
    let mut rows = Vec::new();
    for size in SIZES {
        let mut best = [f64::MAX; STAGES.len()];
        for _ in 0..RUNS {
            let times = unsafe { measure(&context, size) }?;
            best = std::array::from_fn(|stage| best[stage].min(times[stage]));
        }
        rows.push(best.map(|seconds| seconds * 1e6 / size as f64));
    }
    println!(
        "µs per node {:>9}{:>9}{:>9}{:>9}",
        SIZES[0], SIZES[1], SIZES[2], "growth"
    );
    for (stage, name) in STAGES.iter().enumerate() {
        let [small, medium, large] = [0, 1, 2].map(|size| rows[size][stage]);
        println!(
            "{name:12}{small:9.2}{medium:9.2}{large:9.2}{:9.2}",
            large / small
        );
    }
    Ok(())
}

/// The calling thread's processor time, which leaves out the device's work and other programs'.
fn processor_seconds() -> f64 {
    cpu_time::ThreadTime::now().as_duration().as_secs_f64()
}

/// The seconds of each stage, for kernel nodes that each depend on the two before.
unsafe fn measure(context: &Context, size: usize) -> Result<[f64; STAGES.len()]> {
    let counter = context.upload(&[0_u32])?;
    let mut arguments = [(&raw const counter.address).cast_mut().cast()];
    let (arguments, no) = (arguments.as_mut_ptr(), null_mut());
    unsafe {
        let module = output(|module| cuModuleLoadData(module, PTX.as_ptr().cast()))?;
        let function = output(|function| cuModuleGetFunction(function, module, c"count".as_ptr()))?;
        let stream = output(|stream| cuStreamCreate(stream, 0))?;
        let launch =
            || cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, no).check();
        // Compiles and loads the kernel.
        launch()?;
        context.synchronize()?;
        let kernel = CUDA_KERNEL_NODE_PARAMS {
            func: function,
            gridDimX: 1,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: 1,
            blockDimY: 1,
            blockDimZ: 1,
            kernelParams: arguments,
            ..Default::default()
        };

        let mut marks = vec![processor_seconds()];
        let graph = output(|graph| cuGraphCreate(graph, 0))?;
        let mut nodes = Vec::with_capacity(size);
        for index in 0..size {
            let after = &nodes[index.saturating_sub(2)..];
            let add =
                |node| cuGraphAddKernelNode_v2(node, graph, after.as_ptr(), after.len(), &kernel);
            nodes.push(output(add)?);
        }
        marks.push(processor_seconds());
        cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL).check()?;
        (0..size).try_for_each(|_| launch())?;
        let captured = output(|graph| cuStreamEndCapture(stream, graph))?;
        marks.push(processor_seconds());
        let executable = output(|executable| cuGraphInstantiateWithFlags(executable, graph, 0))?;
        marks.push(processor_seconds());
        cuGraphExecUpdate_v2(executable, graph, &mut Default::default()).check()?;
        marks.push(processor_seconds());
        cuGraphLaunch(executable, stream).check()?;
        marks.push(processor_seconds());
        cuGraphExecDestroy(executable).check()?;
        cuGraphDestroy(graph).check()?;
        marks.push(processor_seconds());

        cuGraphDestroy(captured).check()?;
        assert_eq!(counter.download::<u32>()?, [size as u32 + 1]);
        Ok(std::array::from_fn(|stage| marks[stage + 1] - marks[stage]))
    }
}
