//! Sets of packages at exact versions, each installed once into a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::system;
use crate::process::{Run, announce};
use crate::workspace;

/// Makes a folder on `PYTHONPATH` count as installed packages do: its `.pth` files are read, and
/// NVIDIA's packages look in it for their libraries.
const AS_USER_SITE: &str = "\
import os, site
site.ENABLE_USER_SITE, site.USER_SITE = True, os.path.dirname(__file__)
site.addsitedir(site.USER_SITE)
";
/// Lists the packages in a folder, once they are all there.
pub const STAMP: &str = "pinned.txt";

#[derive(Clone, Copy, Debug)]
pub enum Registry {
    /// Installs the packages named and not their dependencies, so that nothing is unpinned.
    PyPi,
    /// The wheels for 64-bit Windows, whose files are only read.
    PyPiForWindows,
    CondaForge,
    /// Without dependencies, for packages whose files are only read.
    CondaForgeAlone,
    /// Programs from crates.io, built without optimisation and with their own lock files.
    Crates,
}

pub struct Pinned {
    /// The folder's name under `target/outside`.
    pub name: &'static str,
    pub registry: Registry,
    pub packages: &'static [&'static str],
    /// Shown before anything is installed.
    pub notice: Option<&'static str>,
}

impl Pinned {
    /// Gives the folder that holds the packages.
    pub fn install(&self) -> Result<PathBuf> {
        let outside = workspace::output_folder("outside")?;
        let folder = outside.join(self.name);
        let stamp = folder.join(STAMP);
        let pins = self.packages.join(" ");
        if fs::read_to_string(&stamp).is_ok_and(|installed| installed == pins) {
            return Ok(folder);
        }

        if let Some(notice) = self.notice {
            eprintln!("\n{notice}\n");
        }
        announce(format!("Installing into {}: {pins}", folder.display()));
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let downloads = outside.join("conda-packages");
        let mut installer = match self.registry {
            Registry::PyPi => pip(&folder)?,
            Registry::PyPiForWindows => {
                let mut pip = pip(&folder)?;
                pip.args([
                    "--platform=win_amd64",
                    "--python-version=3.12",
                    "--ignore-requires-python",
                ]);
                pip
            }
            Registry::CondaForge => conda(&folder, &downloads)?,
            Registry::CondaForgeAlone => {
                let mut conda = conda(&folder, &downloads)?;
                // The solver would otherwise insist on NVIDIA's driver.
                conda.env("CONDA_OVERRIDE_CUDA", "12.9").arg("--no-deps");
                conda
            }
            Registry::Crates => {
                let mut cargo = workspace::cargo(&["install", "--locked", "--debug", "--root"]);
                cargo.arg(&folder);
                cargo
            }
        };
        installer.args(self.packages).read()?;
        if let Registry::PyPi = self.registry {
            fs::write(folder.join("sitecustomize.py"), AS_USER_SITE)?;
        }
        fs::write(stamp, pins)?;
        Ok(folder)
    }
}

/// Python, with the packages of an installed folder ahead of all others.
pub fn python(folder: &Path) -> Command {
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", folder);
    python
}

fn pip(folder: &Path) -> Result<Command> {
    let pip = || {
        let mut python = Command::new("python3");
        python.args(["-m", "pip"]);
        python
    };
    if !pip().arg("--version").succeeds() {
        system::packages(&["python3-pip"])?;
    }
    let mut pip = pip();
    pip.args([
        "install",
        "--quiet",
        "--no-deps",
        "--no-compile",
        "--only-binary=:all:",
        "--target",
    ]);
    pip.arg(folder);
    Ok(pip)
}

fn conda(folder: &Path, downloads: &Path) -> Result<Command> {
    let clients = ["micromamba", "mamba", "conda"];
    let client = clients.into_iter().find(|client| system::exists(client));
    let mut conda = Command::new(client.context(
        "these packages come from conda-forge: put micromamba, mamba or conda on PATH \
         (see https://mamba.readthedocs.io)",
    )?);
    conda.env("CONDA_PKGS_DIRS", downloads);
    conda
        .args(["create", "--yes", "--quiet", "--prefix"])
        .arg(folder);
    conda.args(["--override-channels", "--channel=conda-forge"]);
    Ok(conda)
}
