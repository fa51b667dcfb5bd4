//! The files of an installation on Windows.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

pub const PACKAGES: [&str; 7] = [
    "zluda_driver",
    "zluda_dump",
    "zluda_ml",
    "zluda_sim",
    "zluda_cli",
    "zluda_inject",
    "zluda_redirect",
];

/// What cargo builds, and what we call it.
const FILES: [(&str, &str); 8] = [
    ("cuda.dll", "nvcuda.dll"),
    ("nvml.dll", "nvml.dll"),
    ("zluda_sim.dll", "zluda_sim.dll"),
    ("zluda_dump.dll", "zluda_dump.dll"),
    // Imports are bound by a file's name, and a zip holds no links.
    ("zluda_dump.dll", "dump/nvcuda.dll"),
    ("zluda_redirect.dll", "zluda_redirect.dll"),
    ("zluda.exe", "zluda.exe"),
    ("zluda_with.exe", "zluda_with.exe"),
];

/// What `llvm_zluda` looks for beside the file that it is linked into.
pub const LLVM: &str = "zluda_llvm.dll";

/// Fills `folder` from cargo's output and LLVM's DLL.
pub fn assemble(built: &Path, llvm: &Path, folder: &Path) -> Result<()> {
    fs::create_dir(folder.join("dump"))?;
    let ours = FILES.map(|(from, to)| (built.join(from), to));
    for (from, to) in ours.into_iter().chain([(llvm.to_owned(), LLVM)]) {
        let copied = fs::copy(&from, folder.join(to));
        copied.with_context(|| format!("cannot copy {}", from.display()))?;
    }
    Ok(())
}

/// The files at any depth in `folder`.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).into_iter();
    let paths = entries.map(|entry| Ok(entry?.into_path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| !path.is_dir());
    Ok(paths)
}
