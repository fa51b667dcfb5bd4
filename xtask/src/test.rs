//! `cargo xtask test`: every check that needs nothing from NVIDIA or AMD.

use anyhow::Result;

use crate::install::system;
use crate::process::{Run, announce};
use crate::workspace::cargo;

const STEPS: [&[&str]; 3] = [
    &["fmt", "--all", "--check"],
    &[
        "clippy",
        "--workspace",
        "--all-targets",
        "--",
        "-D",
        "warnings",
    ],
    &["test", "--workspace", "--no-fail-fast"],
];

pub fn run() -> Result<()> {
    system::for_testing()?;
    for step in STEPS {
        announce(format!("cargo {}", step.join(" ")));
        cargo(step).run()?;
    }
    announce("All checks passed");
    Ok(())
}
