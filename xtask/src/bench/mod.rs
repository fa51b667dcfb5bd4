//! `cargo xtask bench`: every figure in `docs/benchmarks.md`.

mod compilation;
mod launcher;
mod parser;
mod quality;
mod sanitizer;
mod startup;
mod targets;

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
    /// Megabytes of real PTX parsed in a second
    Parser,
    /// The software GPU against PoCL, on the same OpenCL kernels
    Pocl,
    /// The cost of finding a pointer's allocation, among few and among many
    Pointers,
    /// Executed instructions and resources against native HIP's, and times if there is an AMD GPU
    Quality,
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
        Benchmark::Graphs => black_box("Graphs", "graphs"),
        Benchmark::Launch => black_box("Launch", "launch"),
        Benchmark::Launcher => launcher::run(),
        Benchmark::Parser => parser::run(),
        Benchmark::Pocl => pocl(),
        Benchmark::Pointers => black_box("Pointers", "pointers"),
        Benchmark::Quality => quality::run(&options.target),
        Benchmark::Sanitizer => sanitizer::run(),
        Benchmark::Scaling => scaling(),
        Benchmark::Share => compilation::share(),
        Benchmark::Sim => software_gpu(),
        Benchmark::Startup => startup::run(),
        Benchmark::Targets => targets::run(),
        Benchmark::Tracing => tracing(),
    })
}

fn black_box(title: &str, name: &str) -> Result<()> {
    announce(title);
    cargo(&["bench", "--package", "zluda_tests", "--bench", name]).run()
}

fn scaling() -> Result<()> {
    announce("Scaling");
    cargo(&["bench", "--package", "ptx", "--bench", "scaling"]).run()
}

fn pocl() -> Result<()> {
    system::for_testing()?;
    system::packages(&["pocl-opencl-icd", "ocl-icd-libopencl1"])?;
    announce("Software GPU against PoCL");
    cargo(&["bench", "--package", "zluda_sim", "--bench", "pocl"]).run()
}

fn software_gpu() -> Result<()> {
    system::for_testing()?;
    announce("Software GPU");
    cargo(&["bench", "--package", "zluda_sim", "--bench", "throughput"]).run()
}

fn tracing() -> Result<()> {
    announce("Tracing");
    cargo(&["bench", "--package", "zluda_dump", "--bench", "calls"]).run()
}
