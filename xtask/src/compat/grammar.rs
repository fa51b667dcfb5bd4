//! Has `ptxas` confirm what the test cases of the parser and the compiler call valid and invalid.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Report;
use crate::install::nvidia::{CUDA_13, Toolkit};
use crate::process::Run;
use crate::workspace;

const FOLDERS: [&str; 5] = [
    "ptx_parser/tests/cases/valid",
    "ptx_parser/tests/cases/invalid",
    "ptx/tests/cases/code",
    "ptx/tests/cases/invalid",
    "ptx/tests/cases/passes",
];

/// Marks a line that has an error.
const ERROR_MARK: &str = "//! ";

pub fn run(report: &mut Report) -> Result<()> {
    let toolkit = CUDA_13.install()?;
    for folder in FOLDERS {
        for file in workspace::files(folder, "ptx")? {
            let name = file.file_name().unwrap_or_default().display();
            report.case(&format!("grammar {folder}/{name}"), || {
                check(&toolkit, &file)
            });
        }
    }
    Ok(())
}

/// `ptxas` stops at its first syntax error, so it sees each marked line without the others.
fn check(toolkit: &Toolkit, file: &Path) -> Result<()> {
    let source = fs::read_to_string(file)?;
    let copy = workspace::output_folder("compat/grammar")?.join("case.ptx");
    let ptxas_with = |bad_line: Option<&str>| -> Result<Command> {
        let keep = |line: &str| !line.contains(ERROR_MARK) || Some(line) == bad_line;
        let lines = source
            .lines()
            .map(|line| if keep(line) { line } else { "" });
        fs::write(&copy, Vec::from_iter(lines).join("\n"))?;
        let mut ptxas = Command::new(toolkit.tool("ptxas"));
        ptxas.args(["--compile-only", "-arch=sm_90a"]).arg(&copy);
        ptxas.arg("-o").arg(copy.with_extension("cubin"));
        Ok(ptxas)
    };

    ptxas_with(None)?.read()?;
    for line in source.lines().filter(|line| line.contains(ERROR_MARK)) {
        ensure!(!ptxas_with(Some(line))?.succeeds(), "ptxas accepts: {line}");
    }
    Ok(())
}
