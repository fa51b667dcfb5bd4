//! Further parts of the Rust toolchain: from rustup where it can add them, else from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::pinned::{Pinned, Registry};
use crate::process::Run;
use crate::workspace;

/// Whether the toolchain now has the standard library for `target`.
pub fn add_target(target: &str) -> bool {
    let folder = rustc(&["--print=target-libdir", "--target", target]);
    folder.is_ok_and(|folder| Path::new(folder.trim()).exists())
        || in_workspace("rustup", &["target", "add", target]).succeeds()
}

/// Installs one of conda-forge's copies of Rust's releases, for our toolchain. Gives its sysroot.
pub fn package(name: &str) -> Result<PathBuf> {
    let description = rustc(&["--version"])?;
    let version = description.split(' ').nth(1);
    let pin = format!("{name}={}", version.context("rustc gives no version")?);
    let package = Pinned {
        name: name.to_owned().leak(),
        registry: Registry::CondaForgeAlone,
        packages: vec![&*pin.leak()].leak(),
        notice: None,
    };
    package
        .install()
        .context("rustup cannot add the target for Windows, nor can conda-forge")
}

fn rustc(arguments: &[&str]) -> Result<String> {
    in_workspace("rustc", arguments).read()
}

/// The folder can decide which toolchain is meant.
fn in_workspace(program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.current_dir(workspace::root()).args(arguments);
    command
}
