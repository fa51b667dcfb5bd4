//! Runs the compiler's test that needs `ptxas` as the judge of generated instructions.

use anyhow::Result;

use super::Report;
use crate::install::nvidia::CUDA_13;
use crate::process::Run;
use crate::workspace;

pub fn run(report: &mut Report) -> Result<()> {
    let toolkit = CUDA_13.install()?;
    let mut test = workspace::cargo(&["test", "--package=ptx", "--test=verdicts"]);
    test.args(["--", "--ignored"])
        .env("PTXAS", toolkit.tool("ptxas"));
    report.case("verdicts", || test.read().map(drop));
    Ok(())
}
