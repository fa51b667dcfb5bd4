//! `cargo xtask bench`: the figures in the docs.

mod compilation;
mod launcher;
mod parser;
mod quality;
mod sanitizer;
mod startup;
mod targets;
mod usage;

use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use crate::install::system;
use crate::process::{Run, announce};
use crate::workspace::cargo;

#[derive(clap::Args)]
pub struct Options {
    /// The benchmarks to run [default: all]
    names: Vec<Benchmark>,
    /// The processor that `quality` compiles for
    #[arg(long, default_value = quality::DEFAULT_TARGET)]
    target: String,
}

#[derive(ValueEnum, Clone, Copy)]
enum Benchmark {
    /// The wait and the memory before a first launch, against `ptxas`, and on two cores against one
    FirstLaunch,
    /// The cost of each node of a graph, from 1,000 to 100,000 nodes
    Graphs,
    /// What a launch costs beyond HIP's, with one thread and with one on each core
    Launch,
    /// The time and memory that zluda_with.exe adds to a program's start, under Wine
    Launcher,
    /// The instructions that each matrix instruction becomes, on five GPUs
    Matrix,
    /// Megabytes of real PTX parsed in a second
    Parser,
    /// The software GPU against PoCL, on the same OpenCL kernels
    Pocl,
    /// The cost of finding a pointer's allocation, among few and among many
    Pointers,
    /// Executed instructions and resources against native HIP's, and times if there is an AMD GPU
    Quality,
    /// The time and memory that each refusal of an input past a limit takes
    Refusals,
    /// The time and memory of programs with the sanitizer and without
    Sanitizer,
    /// The growth of our compiler's time and memory when a module grows tenfold
    Scaling,
    /// Our own part of a kernel's compilation, against LLVM's
    Share,
    /// Wave-instructions that the software GPU executes in a second
    Sim,
    /// Wall time and peak memory of a whole vector addition
    Startup,
    /// The time and memory to compile for each GPU, against gfx1100
    Targets,
    /// What the tracer adds to a call, with a log and without
    Tracing,
}

pub fn run(options: &Options) -> Result<()> {
    let benchmarks = match &options.names[..] {
        [] => Benchmark::value_variants(),
        chosen => chosen,
    };
    system::for_building()?;
    benchmarks.iter().try_for_each(|benchmark| match benchmark {
        Benchmark::FirstLaunch => compilation::first_launch(),
        Benchmark::Graphs => plain("Graphs", "graphs"),
        Benchmark::Launch => plain("Launch", "launch"),
        Benchmark::Launcher => launcher::run(),
        Benchmark::Matrix => matrix(),
        Benchmark::Parser => parser::run(),
        Benchmark::Pocl => pocl(),
        Benchmark::Pointers => plain("Pointers", "pointers"),
        Benchmark::Quality => quality::run(&options.target),
        Benchmark::Refusals => refusals(),
        Benchmark::Sanitizer => sanitizer::run(),
        Benchmark::Scaling => plain("Scaling", "scaling"),
        Benchmark::Share => compilation::share(),
        Benchmark::Sim => software_gpu(),
        Benchmark::Startup => startup::run(),
        Benchmark::Targets => targets::run(),
        Benchmark::Tracing => plain("Tracing", "calls"),
    })
}

/// Builds and runs a benchmark. Its own arguments follow a `--`.
///
/// For one package alone, cargo would choose other features and build the libraries anew.
fn cargo_bench(name: &str) -> Command {
    cargo(&["bench", "--workspace", "--bench", name])
}

/// Runs a benchmark that takes no arguments.
fn plain(title: &str, name: &str) -> Result<()> {
    announce(title);
    cargo_bench(name).run()
}

fn matrix() -> Result<()> {
    let gpus = ["gfx1030", "gfx1100", "gfx1201", "gfx90a", "gfx942"];
    gpus.into_iter().try_for_each(|gpu| {
        announce(format!("Matrix instructions on {gpu}"));
        cargo_bench("matrix").env("ZLUDA_SIM_DEVICES", gpu).run()
    })
}

/// The test of the limits is its own benchmark.
fn refusals() -> Result<()> {
    announce("Refusals");
    cargo(&["bench", "--workspace", "--test", "limits"]).run()
}

fn pocl() -> Result<()> {
    system::for_testing()?;
    system::packages(&["pocl-opencl-icd", "ocl-icd-libopencl1"])?;
    plain("Software GPU against PoCL", "pocl")
}

fn software_gpu() -> Result<()> {
    system::for_testing()?;
    plain("Software GPU", "throughput")
}
