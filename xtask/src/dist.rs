//! `cargo xtask dist`: the libraries and commands, in a folder that can be moved anywhere.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::install::system;
use crate::process::{Run, announce};
use crate::{os, workspace};

pub const PACKAGES: [&str; 7] = [
    "zluda_driver",
    "zluda_dump",
    "zluda_ml",
    "zluda_sim",
    "zluda_cli",
    "zluda_inject",
    "zluda_keep_ptx",
];

/// What cargo builds, and where it goes.
const FILES: [(&str, &str); 7] = [
    ("libcuda.so", "lib/libcuda.so.1"),
    ("libnvml.so", "lib/libnvidia-ml.so.1"),
    ("libzluda_sim.so", "lib/libzluda_sim.so"),
    ("libzluda_dump.so", "lib/libzluda_dump.so"),
    ("libzluda_keep_ptx.so", "lib/libzluda_keep_ptx.so"),
    ("zluda", "bin/zluda"),
    ("zluda_with", "bin/zluda_with"),
];

/// The other names by which linkers and programs look for a library.
pub const LINKS: [(&str, &str); 5] = [
    ("dump/libcuda.so", "../libzluda_dump.so"),
    ("dump/libcuda.so.1", "../libzluda_dump.so"),
    ("libcuda.so", "libcuda.so.1"),
    ("libnvidia-ml.so", "libnvidia-ml.so.1"),
    ("libnvml.so", "libnvidia-ml.so.1"),
];

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Profile {
    /// Use cargo's dev profile, which builds sooner and runs slower
    #[arg(long)]
    dev: bool,
}

impl Profile {
    pub fn name(self) -> &'static str {
        if self.dev { "dev" } else { "release" }
    }

    /// Where cargo puts this profile's files, under its target folder.
    pub fn folder(self) -> &'static str {
        if self.dev { "debug" } else { "release" }
    }

    /// Gives the folder in which cargo has put the packages' files.
    pub fn build(self, packages: &[&str]) -> Result<PathBuf> {
        system::for_building()?;
        let (name, built) = (self.name(), workspace::target()?.join(self.folder()));
        announce(format!("Building with the {name} profile"));
        let packages = packages.iter().flat_map(|package| ["--package", package]);
        let mut cargo = workspace::cargo(&["build", "--profile", name]);
        cargo.args(packages).run()?;
        Ok(built)
    }
}

/// A freshly built `target/dist`.
pub struct Dist(PathBuf);

impl Dist {
    pub fn build(profile: Profile) -> Result<Self> {
        let built = profile.build(&PACKAGES)?;

        // New files, so that a program which still runs keeps the old ones intact.
        let dist = Self(workspace::clean_output_folder("dist")?);
        for folder in ["bin", "lib", "lib/dump"] {
            fs::create_dir(dist.0.join(folder))?;
        }
        for (from, to) in FILES {
            let copied = fs::copy(built.join(from), dist.0.join(to));
            copied.with_context(|| format!("cannot copy {from} from {}", built.display()))?;
        }
        for (link, library) in LINKS {
            os::symlink(library, dist.lib().join(link))?;
        }
        announce(format!("Built {}", dist.0.display()));
        Ok(dist)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn lib(&self) -> PathBuf {
        self.0.join("lib")
    }

    pub fn zluda(&self) -> PathBuf {
        self.0.join("bin/zluda")
    }

    /// A command for a CUDA program, which finds our library as it would for a user.
    pub fn command(&self, program: &Path) -> Result<Command> {
        Self::command_with(program, [self.lib()])
    }

    /// `zluda_with`, which still needs its program.
    pub fn launcher(&self) -> Result<Command> {
        Self::command_with(&self.0.join("bin/zluda_with"), [])
    }

    fn command_with(program: &Path, first: impl IntoIterator<Item = PathBuf>) -> Result<Command> {
        let inherited = env::var_os(os::LIBRARY_PATH).unwrap_or_default();
        // Cargo adds its own folders, from which libraries of another profile could be loaded.
        let target = workspace::target()?;
        let is_users = |path: &PathBuf| !path.as_os_str().is_empty() && !path.starts_with(&target);
        let users = env::split_paths(&inherited).filter(is_users);
        let search_path = env::join_paths(first.into_iter().chain(users))?;
        let mut command = Command::new(program);
        command.env(os::LIBRARY_PATH, search_path);
        Ok(command)
    }
}
