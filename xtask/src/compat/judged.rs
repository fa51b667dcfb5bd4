//! Runs the tests that cargo ignores because they need `ptxas` as their judge.

use anyhow::{Result, ensure};

use super::Report;
use crate::install::nvidia::CUDA_13;
use crate::install::system;
use crate::process::Run;
use crate::workspace;

/// `filter` picks them from the other ignored tests of the program `name`.
pub fn run(name: &str, filter: &str, report: &mut Report) -> Result<()> {
    system::for_building()?;
    let toolkit = CUDA_13.install()?;
    let mut test = workspace::cargo(&["test", "--workspace", "--test", name]);
    test.args(["--", filter, "--ignored", "--no-capture"])
        .env("PTXAS", toolkit.tool("ptxas"));
    report.case(name, || {
        ensure!(!test.read()?.contains(" 0 passed"), "no test ran");
        Ok(())
    });
    Ok(())
}
