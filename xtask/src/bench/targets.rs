//! What compiling for each GPU costs, against compiling for gfx1100.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use zluda_target::Target;

use crate::compat::corpus::gather;
use crate::dist::Profile;
use crate::os::{self, Usage};
use crate::process::{Run, announce};
use crate::workspace;

const BASE: &str = "gfx1100";
const RUNS: usize = 3;

pub fn run() -> Result<()> {
    let source = gather::SOURCES.iter().find(|it| it.name == "nvcc");
    let module = source.context("no such source")?.gather()?.swap_remove(0);
    let zluda = Profile::default().build(&["zluda_cli"])?.join("zluda");

    announce(format!("Compiling {} for each GPU", module.display()));
    let base = best(&zluda, &module, BASE)?;
    println!("{:10}{:>18}{:>18}", "", "processor time", "peak memory");
    for name in Target::all().map(|target| target.name) {
        let Usage { seconds, bytes } = match name {
            BASE => base,
            _ => best(&zluda, &module, name)?,
        };
        let (time, memory) = (seconds / base.seconds, bytes as f64 / base.bytes as f64);
        let megabytes = bytes as f64 / 1e6;
        println!("{name:10}{seconds:9.2} s {time:5.2}×{megabytes:8.0} MB {memory:5.2}×");
    }
    Ok(())
}

fn best(zluda: &Path, module: &Path, target: &str) -> Result<Usage> {
    let output = workspace::output_folder("bench")?.join("targets.hsaco");
    let mut command = Command::new(zluda);
    command
        .arg("compile")
        .arg(module)
        .args(["--target", target])
        .arg("-o")
        .arg(output);
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        let (status, usage) = os::wait_with_usage(command.spawn()?)?;
        ensure!(status.success(), "`{}` failed ({status})", command.line());
        runs.push(usage);
    }
    let fastest = runs
        .into_iter()
        .min_by(|a, b| a.seconds.total_cmp(&b.seconds));
    fastest.context("nothing ran")
}
