//! Runs the ignored part of a cargo test, which needs `ptxas` as its judge.

use anyhow::{Result, ensure};

use super::Report;
use crate::install::nvidia::CUDA_13;
use crate::install::system;
use crate::process::Run;
use crate::workspace;

pub fn run(package: &str, name: &str, report: &mut Report) -> Result<()> {
    system::for_building()?;
    let toolkit = CUDA_13.install()?;
    let mut test = workspace::cargo(&["test", "--package", package, "--test", name]);
    test.args(["--", "--ignored", "--no-capture"])
        .env("PTXAS", toolkit.tool("ptxas"));
    report.case(name, || {
        ensure!(!test.read()?.contains(" 0 passed"), "no test ran");
        Ok(())
    });
    Ok(())
}
