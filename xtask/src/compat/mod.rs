//! `cargo xtask compat`: suites that hold us against outside software, one file each.

mod clients;
pub mod corpus;
mod cudarc;
mod grammar;
mod hip;
mod judged;
pub mod nvcc;
mod progress;
mod report;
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
    /// The driver tests of the cudarc crate
    Cudarc,
    /// Our cases for CuPy, against NumPy
    Cupy,
    /// A network's layers and its training in Triton, against NumPy
    Triton,
    /// The same in tinygrad, with both of its CUDA compilers
    Tinygrad,
    /// Thrust's and CUB's algorithms, and cuRAND's generators
    Cccl,
    /// Generated instructions, which we must accept and refuse as ptxas does
    Verdicts,
    /// The PTX of Thrust, CUB, cuRAND, llama.cpp, Numba, Triton, Warp and nvcc, compiled by us
    Corpus,
    /// A sample of Warp's own tests
    Warp,
    /// Our tests of cuda-bindings and cuda-core
    CudaPython,
    /// Our tests of pynvml and gpustat
    Nvml,
    /// The launcher's and the libraries' tests, built for Windows and run under Wine
    Windows,
    /// hashcat's self-test and a small search, in ten modes
    Hashcat,
    /// A language model and single operations on llama.cpp's CUDA back end
    #[value(name = "llama.cpp")]
    LlamaCpp,
    /// numba-cuda's own tests
    Numba,
    /// PyCUDA's own tests
    Pycuda,
}

pub fn run(options: &Options) -> Result<()> {
    let suites = match &options.suites[..] {
        [] => Suite::value_variants(),
        chosen => chosen,
    };
    let mut report = Report::new(options.only.clone().unwrap_or_default());
    for suite in suites {
        let result = match suite {
            Suite::Grammar => grammar::run(&mut report),
            Suite::Hip => hip::run(options, &mut report),
            Suite::Forms => judged::run("zluda_jit", "forms", &mut report),
            Suite::Nvcc => nvcc::run(options, &mut report),
            Suite::Cudarc => cudarc::run(options, &mut report),
            Suite::Cupy => clients::cupy::run(options, &mut report),
            Suite::Triton => clients::triton::run(options, &mut report),
            Suite::Tinygrad => clients::tinygrad::run(options, &mut report),
            Suite::Cccl => clients::cccl::run(options, &mut report),
            Suite::Verdicts => judged::run("ptx", "verdicts", &mut report),
            Suite::Corpus => corpus::run(options, &mut report),
            Suite::Warp => clients::warp::suite().and_then(|it| it.run(options, &mut report)),
            Suite::CudaPython => {
                clients::cuda_python::suite().and_then(|it| it.run(options, &mut report))
            }
            Suite::Nvml => clients::nvml::suite().and_then(|it| it.run(options, &mut report)),
            Suite::Windows => windows::run(options, &mut report),
            Suite::Hashcat => clients::hashcat::suite().and_then(|it| it.run(options, &mut report)),
            Suite::LlamaCpp => {
                clients::llama_cpp::suite().and_then(|it| it.run(options, &mut report))
            }
            Suite::Numba => clients::numba::run(options, &mut report),
            Suite::Pycuda => clients::pycuda::run(options, &mut report),
        };
        report.setup(result);
    }
    report.finish()
}
