//! Runs the differential test on many more seeds than `cargo test` does.

use anyhow::Result;

use super::{Options, Report, judged};
use crate::process::Run;
use crate::workspace;

const SEEDS: u64 = 10_000;
const QUICK_SEEDS: u64 = 500;
/// Each batch has a process of its own, since a fault or a hang ends it.
const BATCH: u64 = 500;

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    judged::run("differential", "ptxas", report)?;
    let count = if options.quick { QUICK_SEEDS } else { SEEDS };
    for start in (0..count).step_by(BATCH as usize) {
        let seeds = format!("{start}..{}", start + BATCH);
        let mut test = workspace::cargo(&["test", "--workspace"]);
        test.args(["--test", "differential", "--quiet"]);
        test.env("ZLUDA_TEST_SEEDS", &seeds);
        report.case(&format!("differential {seeds}"), || test.run());
    }
    Ok(())
}
