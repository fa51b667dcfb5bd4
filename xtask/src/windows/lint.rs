//! Type-checks and lints the code for Windows from Linux, for the target that users build.

use std::process::Command;

use anyhow::Result;

use crate::install::rust;
use crate::process::{Run, announce};
use crate::workspace::cargo;

const TARGET: &str = "x86_64-pc-windows-msvc";

/// The `links` keys of crates whose build scripts would need MSVC. Nothing is linked here.
const NATIVE_LIBRARIES: [&str; 2] = ["detours", "zstd"];

pub fn run() -> Result<()> {
    let mut clippy = clippy()?;
    announce(format!("cargo clippy --target {TARGET}"));
    // The benchmarks read Linux's clocks.
    clippy.args(["--workspace", "--lib", "--bins", "--tests"]);
    clippy.args(["--", "-D", "warnings"]).run()
}

fn clippy() -> Result<Command> {
    let mut clippy = cargo(&["clippy", "--target", TARGET]);
    for library in NATIVE_LIBRARIES {
        clippy.arg(format!(
            "--config=target.{TARGET}.{library}.rustc-link-lib=[]"
        ));
    }
    if !rust::add_target(TARGET) {
        let sysroot = rust::package(&format!("rust-std-{TARGET}"))?;
        clippy.arg(format!(
            "--config=target.{TARGET}.rustflags=['--sysroot', {sysroot:?}]"
        ));
    }
    Ok(clippy)
}
