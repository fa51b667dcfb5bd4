//! Runs the driver tests of the cudarc crate, each in a process of its own.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Options, Report};
use crate::dist::Dist;
use crate::install::nvidia::NVRTC;
use crate::os;
use crate::process::Run;
use crate::workspace::{self, cargo};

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
    let libraries = env::join_paths([dist.lib(), NVRTC.install()?.join("nvidia/cu13/lib")])?;
    let folder = workspace::output_folder("compat/cudarc")?;
    let program = build(&folder)?;

    let list = Command::new(&program).args(["--list", "driver::"]).read()?;
    let tests = list.lines().filter_map(|line| line.strip_suffix(": test"));
    for test in tests.filter(|test| !TIMED.iter().any(|timed| test.ends_with(timed))) {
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
    let packages = cargo(&["metadata", "--locked", "--format-version=1"]).read()?;
    let manifest = fields(&packages, "manifest_path").find(|path| path.contains("cudarc-"));
    let mut build = cargo(&[
        "test",
        "--locked",
        "--lib",
        "--no-run",
        "--message-format=json",
    ]);
    build.args(["--no-default-features", "--features", FEATURES]);
    build
        .arg("--manifest-path")
        .arg(manifest.context("cargo has no source of cudarc")?);
    let messages = build.arg("--target-dir").arg(target).read()?;
    let program = fields(&messages, "executable").last();
    Ok(program.context("cargo built no test of cudarc")?.into())
}

/// The strings that a key has anywhere in cargo's JSON.
fn fields<'a>(json: &'a str, key: &str) -> impl Iterator<Item = &'a str> {
    let after_key = Vec::from_iter(json.split(&format!("\"{key}\":\"")).skip(1));
    after_key
        .into_iter()
        .filter_map(|rest| rest.split('"').next())
}
