//! The software GPU against PoCL, which compiles the same OpenCL kernels to the host's own code.

#[macro_use]
#[allow(dead_code)]
#[path = "../../tests/support/mod.rs"]
mod support;
mod opencl;

use std::{env, time::Instant};

use support::{Array, Module};

const RUNS: usize = 7;
const GROUP: u32 = 256;
/// The length of every array.
const WORDS: usize = 1 << 22;
const EXACT: &str = "-cl-fp32-correctly-rounded-divide-sqrt";

struct Case {
    name: &'static str,
    threads: u32,
    n: u32,
}

const CASES: [Case; 11] = {
    const fn case(name: &'static str, threads: u32, n: u32) -> Case {
        Case { name, threads, n }
    }
    [
        case("saxpy", 1 << 22, 0),
        case("stencil", 1 << 22, 1 << 11),
        case("transpose", 1 << 22, 1 << 11),
        case("gemm", 1 << 16, 1 << 8),
        case("reduction", 1 << 21, 0),
        case("scan", 1 << 20, 0),
        case("histogram", 1 << 16, 64),
        case("spmv", 1 << 18, 1 << 18),
        case("nbody", 1 << 11, 1 << 11),
        case("hash", 1 << 17, 80),
        case("mandelbrot", 1 << 18, 1 << 9),
    ]
};

struct Inputs {
    x: Vec<u32>,
    bits: Vec<u32>,
}

struct Outcome {
    seconds: f64,
    words: Vec<u32>,
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let inputs = Inputs {
        x: Vec::from_iter((0..WORDS).map(|_| random.f32().to_bits())),
        bits: Vec::from_iter((0..WORDS).map(|_| random.u32(..))),
    };
    // clang keeps a callable copy of each kernel, which nothing calls, and warns of its LDS.
    let flags = ["-cl-std=CL1.2", "-cl-no-stdinc", EXACT, "-O3", "-w"];
    let builtins = ["-include", "benches/pocl/builtins.h"];
    let source = "benches/pocl/kernels.cl";
    let module = Module::load(support::compile(source, &[&flags[..], &builtins].concat()));
    let pocl = opencl::Pocl::new();

    let filter = env::args().skip(1).find(|it| !it.starts_with('-'));
    let chosen = |case: &&Case| filter.as_ref().is_none_or(|it| case.name.contains(it));
    println!("ms          software GPU    PoCL   ratio");
    let ratios = Vec::from_iter(CASES.iter().filter(chosen).map(|case| {
        let (ours, theirs) = (simulate(module, case, &inputs), pocl.run(case, &inputs));
        assert!(ours.words == theirs.words, "{} differs", case.name);
        assert!(ours.words.iter().any(|&word| word != 0));
        let (ours, theirs) = (ours.seconds * 1e3, theirs.seconds * 1e3);
        let ratio = ours / theirs;
        println!("{:<12}{ours:>12.1}{theirs:>8.1}{ratio:>8.1}", case.name);
        ratio
    }));
    let mean = ratios
        .iter()
        .product::<f64>()
        .powf(1.0 / ratios.len() as f64);
    println!("geometric mean{mean:>26.1}");
}

fn simulate(module: Module, case: &Case, inputs: &Inputs) -> Outcome {
    let out = Array::zeroed(WORDS);
    let (x, bits) = (Array::new(&inputs.x), Array::new(&inputs.bits));
    let launch = module.kernel(case.name).shaped(case.threads / GROUP, GROUP);
    let arguments = [out.address(), x.address(), bits.address(), case.n.into()];
    Outcome {
        seconds: best_seconds(|| launch.run(&arguments)),
        words: out.read(),
    }
}

fn best_seconds(run: impl Fn()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(time).fold(f64::MAX, f64::min)
}
