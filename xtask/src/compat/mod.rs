//! `cargo xtask compat`: suites that hold us against outside software, one file each.

mod clients;
pub mod corpus;
mod cudarc;
mod differential;
mod grammar;
pub mod hip;
mod judged;
pub mod nvcc;
mod packages;
mod progress;
mod report;
pub mod sanitizer;
mod traced;
mod windows;

use anyhow::Result;
use clap::ValueEnum;

use crate::dist::Profile;
use report::Report;

#[derive(clap::Args)]
pub struct Options {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// Run a sample of each long suite
    #[arg(long)]
    quick: bool,
    /// Run only the cases with this text in their names
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    #[command(flatten)]
    profile: Profile,
    #[command(flatten)]
    rerun: clients::Rerun,
}

#[derive(ValueEnum, Clone, Copy)]
enum Suite {
    /// The parser's test cases, judged by ptxas
    Grammar,
    /// Our bindings and code objects, against AMD's HIP library, headers and comgr
    Hip,
    /// The forms of instructions that the tests compile, judged by ptxas
    Forms,
    /// The programs in tests/nvcc, built by nvcc 12.9 and 13.4
    Nvcc,
    /// The same programs under the tracer, which must not change what they do
    Traced,
    /// The bugs planted in tests/sanitizer, and correct programs, under the sanitizer
    Sanitizer,
    /// The driver tests of the cudarc crate
    Cudarc,
    /// Generated instructions, which we must accept and refuse as ptxas does
    Verdicts,
    /// Random kernels, optimised and not and on two GPUs each, against an evaluator
    Differential,
    /// The PTX of Thrust, CUB, cuRAND, llama.cpp, Numba, Triton, Warp and nvcc, compiled by us
    Corpus,
    /// The launcher's and the libraries' tests, built for Windows and run under Wine
    Windows,
    /// The tarball, the wheel and pip's build from git, each installed and used
    Packages,
    /// numba-cuda's own tests
    Numba,
    /// PyCUDA's own tests
    Pycuda,
    /// A sample of Warp's own tests
    Warp,
    /// Our tests of cuda-bindings and cuda-core
    CudaPython,
    /// Our cases for CuPy, against NumPy
    Cupy,
    /// A network's layers and its training in Triton, against NumPy
    Triton,
    /// The same in tinygrad, with both of its CUDA compilers
    Tinygrad,
    /// Thrust's and CUB's algorithms, and cuRAND's generators
    Cccl,
    /// hashcat's self-test and a small search, in ten modes
    Hashcat,
    /// A language model and single operations on llama.cpp's CUDA back end
    #[value(name = "llama.cpp")]
    LlamaCpp,
    /// Our tests of pynvml and gpustat
    Nvml,
}

pub fn run(options: &Options) -> Result<()> {
    let suites = match &options.suites[..] {
        [] => Suite::value_variants(),
        chosen => chosen,
    };
    let mut report = Report::new(options.only.clone().unwrap_or_default());
    for suite in suites {
        let result = suite.run(options, &mut report);
        report.setup(result);
    }
    report.finish()
}

impl Suite {
    fn run(self, options: &Options, report: &mut Report) -> Result<()> {
        match self {
            Self::Grammar => grammar::run(report),
            Self::Hip => hip::run(options, report),
            Self::Forms => judged::run("forms", "ptxas", report),
            Self::Nvcc => nvcc::run(options, report),
            Self::Traced => traced::run(options, report),
            Self::Sanitizer => sanitizer::run(options, report),
            Self::Cudarc => cudarc::run(options, report),
            Self::Verdicts => judged::run("verdicts", "", report),
            Self::Differential => differential::run(options, report),
            Self::Corpus => corpus::run(options, report),
            Self::Windows => windows::run(options, report),
            Self::Packages => packages::run(options, report),
            Self::Numba => clients::numba::suite()?.run(options, report),
            Self::Pycuda => clients::pycuda::suite(options.profile)?.run(options, report),
            Self::Warp => clients::warp::suite()?.run(options, report),
            Self::CudaPython => clients::cuda_python::suite()?.run(options, report),
            Self::Cupy => clients::cupy::suite()?.run(options, report),
            Self::Triton => clients::triton::suite()?.run(options, report),
            Self::Tinygrad => clients::tinygrad::suite()?.run(options, report),
            Self::Cccl => clients::cccl::suite()?.run(options, report),
            Self::Hashcat => clients::hashcat::suite()?.run(options, report),
            Self::LlamaCpp => clients::llama_cpp::suite()?.run(options, report),
            Self::Nvml => clients::nvml::suite()?.run(options, report),
        }
    }
}
