//! The files of an installation on Windows, which all lie in one folder.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub const PACKAGES: [&str; 6] = [
    "zluda_driver",
    "zluda_ml",
    "zluda_sim",
    "zluda_cli",
    "zluda_inject",
    "zluda_redirect",
];

/// What cargo builds, and what we call it.
const FILES: [(&str, &str); 6] = [
    ("cuda.dll", "nvcuda.dll"),
    ("nvml.dll", "nvml.dll"),
    ("zluda_sim.dll", "zluda_sim.dll"),
    ("zluda_redirect.dll", "zluda_redirect.dll"),
    ("zluda.exe", "zluda.exe"),
    ("zluda_with.exe", "zluda_with.exe"),
];

/// What `llvm_zluda` looks for beside the file that it is linked into.
pub const LLVM: &str = "zluda_llvm.dll";

/// Fills `folder` from cargo's output and LLVM's DLL.
pub fn assemble(built: &Path, llvm: &Path, folder: &Path) -> Result<()> {
    let ours = FILES.map(|(from, to)| (built.join(from), to));
    for (from, to) in ours.into_iter().chain([(llvm.to_owned(), LLVM)]) {
        let copied = fs::copy(&from, folder.join(to));
        copied.with_context(|| format!("cannot copy {}", from.display()))?;
    }
    Ok(())
}
