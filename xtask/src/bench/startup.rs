//! The cost of a whole CUDA process that does next to nothing.

use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::compat::nvcc::Program;
use crate::dist::{Dist, Profile};
use crate::install::nvidia::{CUDA_13, Runtime};
use crate::process::{Run, announce};
use crate::{os, workspace};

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
    let (mut times, mut peak) = (Vec::new(), 0);
    for _ in 0..RUNS {
        let start = Instant::now();
        let (status, usage) = os::wait_with_usage(command.spawn()?)?;
        times.push(start.elapsed());
        ensure!(status.success(), "`{}` failed ({status})", command.line());
        peak = peak.max(usage.bytes);
    }

    times.sort();
    let (best, median) = (times[0].as_secs_f64(), times[RUNS / 2].as_secs_f64());
    println!("wall time    {best:.3} s best, {median:.3} s median of {RUNS}");
    println!("peak memory  {:.0} MB", peak as f64 / 1e6);
    Ok(())
}
