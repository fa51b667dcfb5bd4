//! `cargo xtask dist` on Windows: a folder and a zip of it, against an LLVM that MSVC's ABI suits.

use std::env;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::package::{self, PACKAGES};
use crate::licences;
use crate::process::{Run, announce};
use crate::workspace::{self, cargo};

/// The build scripts read it too.
const LLVM_PREFIX: &str = "LLVM_SYS_221_PREFIX";

pub fn dist() -> Result<()> {
    let llvm = llvm_dll()?;
    announce("Building with the release profile");
    let packages = PACKAGES.iter().flat_map(|package| ["--package", package]);
    cargo(&["build", "--release"]).args(packages).run()?;

    let target = workspace::target()?;
    let folder = workspace::clean_output_folder("dist")?;
    package::assemble(&target.join("release"), &llvm, &folder)?;
    licences::write(&folder, &PACKAGES, &llvm.with_file_name("llvm-config.exe"))?;
    let zip = target.join(concat!("zluda-", env!("CARGO_PKG_VERSION"), "-windows.zip"));
    archive(&folder, &zip).with_context(|| format!("cannot write {}", zip.display()))?;
    announce(format!("Built {} and {}", folder.display(), zip.display()));
    Ok(())
}

fn llvm_dll() -> Result<PathBuf> {
    let prefix = env::var_os(LLVM_PREFIX).with_context(|| {
        format!("set {LLVM_PREFIX} to the folder of LLVM 22, as docs/windows.md describes")
    })?;
    let bin = Path::new(&prefix).join("bin");
    for file in ["llvm-config.exe", "clang.exe", "LLVM-C.dll"] {
        ensure!(
            bin.join(file).is_file(),
            "{} lacks {file}; see docs/windows.md",
            bin.display()
        );
    }
    let targets = Command::new(bin.join("llvm-config"))
        .arg("--targets-built")
        .read()?;
    ensure!(
        targets.split_whitespace().any(|target| target == "AMDGPU"),
        "the LLVM in {} has no AMDGPU target; docs/windows.md shows how to build one that has",
        prefix.display()
    );
    Ok(bin.join("LLVM-C.dll"))
}

/// The zip holds the files in a folder named `zluda`.
fn archive(folder: &Path, zip: &Path) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(zip)?);
    for file in package::files(folder)? {
        let name = Path::new("zluda").join(file.strip_prefix(folder)?);
        zip.start_file_from_path(name, SimpleFileOptions::default())?;
        io::copy(&mut File::open(file)?, &mut zip)?;
    }
    zip.finish()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_zip_holds_each_file_compressed() {
        let (folder, zip) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (zip, text) = (zip.path().join("a.zip"), "ab".repeat(10_000));
        fs::write(folder.path().join("nvcuda.dll"), &text).unwrap();
        fs::create_dir(folder.path().join("dump")).unwrap();
        fs::write(folder.path().join("dump/nvcuda.dll"), "").unwrap();
        archive(folder.path(), &zip).unwrap();

        assert!(zip.metadata().unwrap().len() < 1000);
        let mut zip = zip::ZipArchive::new(File::open(zip).unwrap()).unwrap();
        assert_eq!(zip.len(), 2);
        assert!(zip.by_name("zluda/dump/nvcuda.dll").is_ok());
        let driver = zip.by_name("zluda/nvcuda.dll").unwrap();
        assert_eq!(io::read_to_string(driver).unwrap(), text);
    }
}
