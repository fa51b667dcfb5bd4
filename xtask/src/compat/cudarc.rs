//! Runs the driver tests of the cudarc crate, each in a process of its own.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Options, Report};
use crate::dist::Dist;
use crate::install::nvidia::nvrtc;
use crate::process::{Run, list_tests};
use crate::workspace::{self, cargo};
use crate::{metadata, os};

const FEATURES: &str = "std,driver,nvrtc,dynamic-loading,cuda-13000";
const TIME_LIMIT: Duration = Duration::from_secs(300);
/// These compare wall-clock times, which say nothing on the software GPU.
const TIMED: [&str; 3] = [
    "test_default_pinned_host_reads_are_faster_than_write_combined",
    "test_par_launch",
    "test_pinned_copy_is_faster",
];

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let dist = Dist::build(options.profile)?;
    let libraries = env::join_paths([dist.lib(), nvrtc()?])?;
    let folder = workspace::output_folder("compat/cudarc")?;
    let program = build(&folder)?;

    let mut tests = list_tests(Command::new(&program).arg("driver::"))?;
    tests.retain(|test| !TIMED.iter().any(|timed| test.ends_with(timed)));
    for test in &tests {
        let name = test.rsplit("::").next().unwrap_or(test);
        report.case(&format!("cudarc {name}"), || {
            let mut command = Command::new(&program);
            command.args([test, "--exact", "--include-ignored"]);
            command.env(os::LIBRARY_PATH, &libraries);
            command.env("ZLUDA_SIM_DEVICES", "gfx1100,gfx1100");
            command.run_logged(&folder.join(name), TIME_LIMIT).map(drop)
        });
    }
    Ok(())
}

/// Builds the tests of the version that our lock file pins, from cargo's copy of its source.
fn build(target: &Path) -> Result<PathBuf> {
    let mut crates = metadata::crates()?.into_iter();
    let cudarc = crates.find(|it| it.name == "cudarc");
    let cudarc = cudarc.context("cargo has no source of cudarc")?;
    let mut build = cargo(&["test", "--locked", "--lib", "--no-run"]);
    build.args(["--no-default-features", "--features", FEATURES]);
    build.arg("--manifest-path").arg(cudarc.manifest_path);
    build.arg("--target-dir").arg(target);
    let messages = build.arg("--message-format=json").read()?;
    let executable = |line| serde_json::from_str::<Message>(line).ok()?.executable;
    let program = messages.lines().rev().find_map(executable);
    program.context("cargo built no test of cudarc")
}

/// A line of what cargo says as it builds.
#[derive(Deserialize)]
struct Message {
    executable: Option<PathBuf>,
}
