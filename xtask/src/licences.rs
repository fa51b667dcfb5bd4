//! The licences of all that is linked into our files: crates, Rust's own library, and LLVM.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::dist::PACKAGES;
use crate::install::system;
use crate::metadata::{self, Crate};
use crate::process::Run;
use crate::workspace::cargo;

const NOTICE_NAMES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

pub fn write(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut text = String::new();
    for linked in linked_crates()? {
        linked.describe(&mut text)?;
    }
    fs::write(folder.join("crates.txt"), text)?;

    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).read()?;
    let rust = Path::new(sysroot.trim()).join("share/doc/rust/COPYRIGHT-library.html");
    for (from, to) in [(rust, "rust.html"), (llvm_licence()?, "llvm.txt")] {
        let copied = fs::copy(&from, folder.join(to));
        copied.with_context(|| format!("cannot copy the licence {}", from.display()))?;
    }
    Ok(())
}

fn linked_crates() -> Result<Vec<Crate>> {
    let mut tree = cargo(&["tree", "--locked", "--prefix=none"]);
    tree.arg("--edges=normal,no-proc-macro");
    let packages = PACKAGES.iter().flat_map(|package| ["--package", package]);
    let lines = tree.args(packages).read()?;
    let linked = BTreeSet::from_iter(lines.lines().filter_map(|line| {
        let (name, rest) = line.split_once(" v")?;
        Some((name, rest.split(' ').next()?))
    }));
    let mut crates = metadata::crates()?;
    crates.retain(|it| it.source.is_some() && linked.contains(&(&it.name, &it.version)));
    Ok(crates)
}

impl Crate {
    fn describe(&self, text: &mut String) -> Result<()> {
        let Self { name, version, .. } = self;
        let licence = self.license.as_ref();
        let licence = licence.with_context(|| format!("the crate {name} names no licence"))?;
        let home = self.repository.as_deref().unwrap_or_default();
        writeln!(text, "======== {name} {version} ({licence}) {home}\n")?;
        // A crate that wraps a C library has that one's licence a folder down.
        for file in notices(self.manifest_path.parent().unwrap_or(Path::new("")), 1)? {
            writeln!(text, "{}", String::from_utf8_lossy(&fs::read(file)?))?;
        }
        Ok(())
    }
}

fn notices(folder: &Path, depth: u32) -> Result<BTreeSet<PathBuf>> {
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if !entry.file_type()?.is_dir() {
            let is_notice = NOTICE_NAMES.iter().any(|start| name.starts_with(start));
            found.extend(is_notice.then(|| entry.path()));
        } else if depth > 0 {
            found.extend(notices(&entry.path(), depth - 1)?);
        }
    }
    Ok(found)
}

/// LLVM installs it among its headers, and Debian moves it.
fn llvm_licence() -> Result<PathBuf> {
    let mut config = Command::new(system::llvm_tool("llvm-config")?);
    let headers = config.arg("--includedir").read()?;
    let own = Path::new(headers.trim()).join("llvm/Support/LICENSE.TXT");
    let debians = PathBuf::from("/usr/share/doc/llvm-22-dev/copyright");
    let found = [own, debians].into_iter().find(|file| file.is_file());
    found.context("cannot find LLVM's licence")
}
