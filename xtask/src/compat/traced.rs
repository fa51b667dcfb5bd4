//! Runs each program of the `nvcc` suite with and without `zluda_with --dump`.
//!
//! It must pass and print the same in both ways, and leave a log that `zluda trace` reads whole.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::nvcc::{self, Program};
use super::{Options, Report};
use crate::dist::Dist;
use crate::process::Printed;
use crate::workspace;

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    nvcc::for_each_program("traced", options, report, check)
}

fn check(program: &Program, dist: &Dist, executable: &Path) -> Result<()> {
    let dump = workspace::clean_output_folder(executable.with_added_extension("dump"))?;
    let plain = program.check(dist.launcher()?.arg(executable), executable)?;
    let mut launcher = dist.launcher()?;
    launcher.arg("--dump").args([&dump, executable]);
    let traced = program.check(&mut launcher, &executable.with_added_extension("traced"))?;
    ensure!(
        lines(&plain) == lines(&traced),
        "the output differs; see {}*.stdout and .stderr",
        executable.display()
    );

    let shown = Command::new(dist.zluda())
        .arg("trace")
        .arg(&dump)
        .output()?;
    let [calls, complaints] = [&shown.stdout, &shown.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(
        shown.status.success() && complaints.is_empty(),
        "{complaints}"
    );
    // The runtime finds these through `cuGetProcAddress`.
    for part in ["cuInit(", "cuLibraryLoadData("] {
        ensure!(calls.contains(part), "no `{part}` in {}", dump.display());
    }
    for flaw in ["never returned", "not traced"] {
        ensure!(!calls.contains(flaw), "`{flaw}` in {}", dump.display());
    }
    let reports = workspace::files(dump.join("modules"), "txt")?;
    ensure!(!reports.is_empty(), "no module in {}", dump.display());
    Ok(())
}

/// Sorted, since a kernel's threads print in any order.
fn lines(printed: &Printed) -> [Vec<&str>; 2] {
    [&printed.stdout, &printed.stderr].map(|text| {
        let mut lines = Vec::from_iter(text.lines());
        lines.sort_unstable();
        lines
    })
}
