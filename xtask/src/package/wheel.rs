//! The wheel. It holds no Python, and pip spreads its files over an environment's own folders.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::NAME;
use crate::dist::LINKS;
use crate::install::pinned::{self, Pinned, Registry};
use crate::process::Run;

const WHEEL: Pinned = Pinned {
    name: "wheel",
    registry: Registry::PyPi,
    packages: &["wheel==0.48.0", "packaging==26.4"],
    notice: None,
};

/// Moves an installation's `tree` into `staging`, and packs that into `folder`.
pub fn build(tree: &Path, staging: &Path, folder: &Path) -> Result<PathBuf> {
    let (data, information) = (
        staging.join(format!("{NAME}.data")),
        staging.join(format!("{NAME}.dist-info")),
    );
    // In `lib` itself, every program of a conda environment would take them for NVIDIA's.
    let libraries = data.join("data/lib/zluda");
    fs::create_dir_all(data.join("data/lib"))?;
    fs::rename(tree.join("lib"), &libraries)?;
    fs::rename(tree.join("bin"), data.join("scripts"))?;
    fs::rename(tree.join("share"), data.join("data/share"))?;
    replace_links(&libraries)?;

    let tag = format!("py3-none-{}", platform()?);
    fs::create_dir(&information)?;
    fs::write(
        information.join("WHEEL"),
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n"),
    )?;
    fs::write(information.join("METADATA"), METADATA)?;

    let mut pack = pinned::python(&WHEEL.install()?);
    pack.args(["-m", "wheel", "pack", "--dest-dir"]);
    pack.args([folder, staging]).read()?;
    Ok(folder.join(format!("{NAME}-{tag}.whl")))
}

const METADATA: &str = concat!(
    "Metadata-Version: 2.4\nName: zluda\nVersion: ",
    env!("CARGO_PKG_VERSION"),
    "\nSummary: Runs CUDA programs on AMD GPUs\nLicense-Expression: ",
    env!("CARGO_PKG_LICENSE"),
    "\n"
);

/// A wheel has no links, and a copy would be a second driver. So each becomes an empty library
/// that depends on the real one, where `dlsym` then looks.
fn replace_links(libraries: &Path) -> Result<()> {
    for (link, library) in LINKS {
        // A dependency is recorded by its soname, and this one's is the path that we want.
        let (link, named) = (libraries.join(link), libraries.join("named.so"));
        let soname = format!("-Wl,-soname,$ORIGIN/{library}");
        empty_library(&named).arg(soname).run()?;
        fs::remove_file(&link)?;
        empty_library(&link)
            .arg("-Wl,--no-as-needed")
            .arg(&named)
            .run()?;
        fs::remove_file(named)?;
    }
    Ok(())
}

fn empty_library(output: &Path) -> Command {
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-nostdlib", "-xc", "/dev/null", "-xnone", "-o"]);
    cc.arg(output);
    cc
}

/// The files need a C library as new as the one that they were linked with.
fn platform() -> Result<String> {
    let name = Command::new("getconf").arg("GNU_LIBC_VERSION").read()?;
    let version = name.trim().strip_prefix("glibc ");
    let version = version.context("the C library is not glibc")?;
    let (version, machine) = (version.replace('.', "_"), env::consts::ARCH);
    Ok(format!("manylinux_{version}_{machine}"))
}
