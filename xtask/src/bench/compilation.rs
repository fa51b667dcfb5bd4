//! The wait for the compiler, on real PTX from the corpus.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::compat::corpus::gather;
use crate::install::nvidia::CUDA_13;
use crate::process::{Run, announce};
use crate::workspace::cargo;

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
    let mut bench = cargo(&[
        "bench",
        "--package",
        "zluda_tests",
        "--bench",
        "first_launch",
    ]);
    bench.arg("--").args([folder, ptxas]).run()
}

pub fn share() -> Result<()> {
    let folder = llama_cpp()?;
    announce("Our share of compilation");
    let mut bench = cargo(&["bench", "--package", "ptx", "--bench", "share", "--"]);
    bench
        .args(SHARE_MODULES.map(|name| folder.join(name)))
        .run()
}

/// The folder of its modules.
fn llama_cpp() -> Result<PathBuf> {
    let source = gather::SOURCES.iter().find(|it| it.name == "llama.cpp");
    let mut module = source.context("no such source")?.gather()?.swap_remove(0);
    module.pop();
    Ok(module)
}
