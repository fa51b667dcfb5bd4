//! Our licences, and those of all that is linked into our files: crates, Rust's own library, and LLVM.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::metadata::{self, Crate};
use crate::process::Run;
use crate::workspace::{self, cargo};

const NOTICE_NAMES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

/// Adds them to `folder`, for a build of `packages` on this system.
pub fn write(folder: &Path, packages: &[&str], llvm_config: &Path) -> Result<()> {
    for ours in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(workspace::root().join(ours), folder.join(ours))?;
    }
    let folder = folder.join("third-party");
    fs::create_dir_all(&folder)?;
    let mut text = String::new();
    for linked in linked_crates(packages)? {
        linked.describe(&mut text)?;
    }
    fs::write(folder.join("crates.txt"), text)?;

    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).read()?;
    let rust = Path::new(sysroot.trim()).join("share/doc/rust/COPYRIGHT-library.html");
    for (from, to) in [
        (rust, "rust.html"),
        (llvm_licence(llvm_config)?, "llvm.txt"),
    ] {
        let copied = fs::copy(&from, folder.join(to));
        copied.with_context(|| format!("cannot copy the licence {}", from.display()))?;
    }
    Ok(())
}

fn linked_crates(packages: &[&str]) -> Result<Vec<Crate>> {
    let mut tree = cargo(&["tree", "--locked", "--prefix=none"]);
    tree.arg("--edges=normal,no-proc-macro");
    let packages = packages.iter().flat_map(|package| ["--package", package]);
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
        // A crate that wraps a C library has that one's licence further down.
        let files = WalkDir::new(self.manifest_path.with_file_name("")).max_depth(3);
        for file in files.sort_by_file_name() {
            let file = file?;
            let name = file.file_name().to_string_lossy().to_uppercase();
            if file.path().is_file() && NOTICE_NAMES.iter().any(|it| name.starts_with(it)) {
                writeln!(text, "{}", String::from_utf8_lossy(&fs::read(file.path())?))?;
            }
        }
        Ok(())
    }
}

/// LLVM installs it among its headers, and Debian moves it.
fn llvm_licence(config: &Path) -> Result<PathBuf> {
    let headers = Command::new(config).arg("--includedir").read()?;
    let own = Path::new(headers.trim()).join("llvm/Support/LICENSE.TXT");
    let debians = PathBuf::from("/usr/share/doc/llvm-22-dev/copyright");
    let found = [own, debians].into_iter().find(|file| file.is_file());
    found.context("cannot find LLVM's licence")
}
