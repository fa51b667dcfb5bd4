//! The cost of a whole CUDA process that does next to nothing.

use std::process::Stdio;

use anyhow::Result;

use super::usage::measure;
use crate::compat::nvcc::Program;
use crate::dist::{Dist, Profile};
use crate::install::nvidia::{CUDA_13, Runtime};
use crate::process::{Run, announce};
use crate::workspace;

const RUNS: usize = 21;

pub fn run() -> Result<()> {
    let toolkit = CUDA_13.install()?;
    let dist = Dist::build(Profile::default())?;
    let program = Program::read(workspace::root().join("tests/nvcc/vector_add.cu"))?;
    let mut command = dist.command(&program.build(&toolkit, Runtime::Static)?)?;
    // Every run pays for compiling its kernel.
    command.env("CUDA_CACHE_DISABLE", "1");

    announce("Vector addition, from start to exit");
    // This run shows which device is used, and brings the files into memory.
    command.run()?;
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let (mut times, mut peak) = (Vec::new(), 0.0);
    for _ in 0..RUNS {
        let usage = measure(&mut command)?;
        times.push(usage.wall_seconds);
        peak = usage.megabytes.max(peak);
    }

    times.sort_by(f64::total_cmp);
    let (best, median) = (times[0], times[RUNS / 2]);
    println!("wall time    {best:.3} s best, {median:.3} s median of {RUNS}");
    println!("peak memory  {peak:.0} MB");
    Ok(())
}
