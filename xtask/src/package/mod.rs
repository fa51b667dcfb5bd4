//! `cargo xtask package`: a tarball and a Python wheel, which need neither Rust nor LLVM.

mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::dist::{Dist, PACKAGES, Profile};
use crate::install::system;
use crate::process::{Run, announce};
use crate::{licences, workspace};

const NAME: &str = concat!("zluda-", env!("CARGO_PKG_VERSION"));

/// Where each shell looks under a prefix, with `{}` for the command.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/{}"),
    ("fish", "share/fish/vendor_completions.d/{}.fish"),
    ("zsh", "share/zsh/site-functions/_{}"),
];
const COMMANDS: [(&str, &str); 2] = [("zluda", "completions"), ("zluda_with", "--completions")];

#[derive(clap::Args)]
pub struct Options {
    /// The folder for both files [default: target/packages]
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
    #[command(flatten)]
    profile: Profile,
}

pub struct Packages {
    pub tarball: PathBuf,
    pub wheel: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = match &options.into {
        Some(folder) => std::path::absolute(folder)?,
        None => workspace::clean_output_folder("packages")?,
    };
    let Packages { tarball, wheel } = Packages::build(options.profile, &folder)?;
    announce(format!(
        "Built {} and {}",
        tarball.display(),
        wheel.display()
    ));
    Ok(())
}

impl Packages {
    pub fn build(profile: Profile, folder: &Path) -> Result<Self> {
        let dist = Dist::build(profile)?;
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        announce("Packaging");
        let staging = workspace::clean_output_folder("staging")?;
        let tree = staging.join(NAME);
        copy(dist.folder(), &tree)?;
        add_completions(&tree)?;
        add_documents(&tree.join("share/doc/zluda"))?;

        let tarball = folder.join(format!("{NAME}-linux-{}.tar.gz", std::env::consts::ARCH));
        let mut tar = Command::new("tar");
        tar.args(["--owner=0", "--group=0", "--sort=name", "-czf"]);
        tar.arg(&tarball).arg(NAME).current_dir(&staging).run()?;
        let wheel = wheel::build(&tree, &staging.join("wheel"), folder)?;
        fs::remove_dir_all(staging)?;
        Ok(Self { tarball, wheel })
    }
}

fn add_completions(tree: &Path) -> Result<()> {
    for (command, argument) in COMMANDS {
        for (shell, place) in COMPLETIONS {
            let program = tree.join("bin").join(command);
            let script = Command::new(program).args([argument, shell]).read()?;
            let file = tree.join(place.replace("{}", command));
            fs::create_dir_all(file.parent().unwrap_or(tree))?;
            fs::write(file, script)?;
        }
    }
    Ok(())
}

fn add_documents(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for name in ["README.md", "CONTRIBUTING.md", "docs"] {
        copy(&workspace::root().join(name), &folder.join(name))?;
    }
    licences::write(folder, &PACKAGES, &system::llvm_tool("llvm-config")?)
}

/// Copies a file or a folder, and keeps its links.
fn copy(from: &Path, to: &Path) -> Result<()> {
    Command::new("cp").arg("-RP").args([from, to]).run()
}
