//! What compiling for each GPU costs, against compiling for gfx1100.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use zluda_target::Target;

use super::usage::{Usage, measure};
use crate::compat::corpus::gather::Source;
use crate::dist::Profile;
use crate::process::announce;
use crate::workspace;

const BASE: &str = "gfx1100";
const RUNS: usize = 3;

pub fn run() -> Result<()> {
    let module = Source::named("nvcc")?.gather()?.swap_remove(0);
    let zluda = Profile::default().build(&["zluda_cli"])?.join("zluda");

    announce(format!("Compiling {} for each GPU", module.display()));
    let base = best(&zluda, &module, BASE)?;
    println!("{:10}{:>18}{:>18}", "", "processor time", "peak memory");
    for name in Target::all().map(|target| target.name) {
        let usage = match name {
            BASE => base,
            _ => best(&zluda, &module, name)?,
        };
        let (seconds, megabytes) = (usage.processor_seconds, usage.megabytes);
        let (time, memory) = (seconds / base.processor_seconds, megabytes / base.megabytes);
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
    let runs = (0..RUNS).map(|_| measure(&mut command));
    let runs = runs.collect::<Result<Vec<_>>>()?.into_iter();
    let fastest = runs.min_by(|a, b| a.processor_seconds.total_cmp(&b.processor_seconds));
    fastest.context("nothing ran")
}
