//! Our code against native HIP's, from the same sources.

use anyhow::Result;

use super::cargo_bench;
use crate::compat::hip::NEWEST_HEADERS;
use crate::install::nvidia::CUDA_13;
use crate::install::system;
use crate::process::{Run, announce};
use crate::workspace;

/// The one whose figures and chart are in the docs.
pub const DEFAULT_TARGET: &str = "gfx1100";

pub fn run(target: &str) -> Result<()> {
    system::for_testing()?;
    let nvcc = CUDA_13.install()?.tool("nvcc");
    let rocm = NEWEST_HEADERS.install()?.join("triton/backends/amd");
    let bench = || {
        let mut bench = cargo_bench("quality");
        bench.args(["--", "--target", target]);
        bench.arg("--nvcc").arg(&nvcc).arg("--rocm").arg(&rocm);
        bench
    };

    announce("Code quality against native HIP");
    let mut counts = bench();
    if target == DEFAULT_TARGET {
        let chart = workspace::root().join("docs/performance.svg");
        counts.arg("--chart").arg(chart);
    }
    counts.run()?;
    bench().arg("--times").run()
}
