//! The wait for the compiler, on real PTX from the corpus.

use std::path::PathBuf;

use anyhow::Result;

use super::cargo_bench;
use crate::compat::corpus::gather::Source;
use crate::install::nvidia::CUDA_13;
use crate::process::{Run, announce};

/// Large and small kernels, from nvcc.
const SHARE_MODULES: [&str; 5] = [
    "libggml-cuda.99.sm_80.ptx",
    "libggml-cuda.21.sm_80.ptx",
    "libggml-cuda.110.sm_80.ptx",
    "libggml-cuda.6.sm_80.ptx",
    "libggml-cuda.58.sm_80.ptx",
];

pub fn first_launch() -> Result<()> {
    let (folder, ptxas) = (llama_cpp()?, CUDA_13.install()?.tool("ptxas"));
    announce("First launch");
    let mut bench = cargo_bench("first_launch");
    bench.arg("--").args([folder, ptxas]).run()
}

pub fn share() -> Result<()> {
    let folder = llama_cpp()?;
    announce("Our share of compilation");
    let modules = SHARE_MODULES.map(|name| folder.join(name));
    cargo_bench("share").arg("--").args(modules).run()
}

/// The folder of its modules.
fn llama_cpp() -> Result<PathBuf> {
    let mut module = Source::named("llama.cpp")?.gather()?.swap_remove(0);
    module.pop();
    Ok(module)
}
