//! Where things are in the repository and under `target/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result};

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// Cargo's target folder, wherever it is configured to be: we run from `TARGET/PROFILE/xtask`.
pub fn target() -> Result<PathBuf> {
    let program = env::current_exe().context("cannot find the task runner's own path")?;
    let target = program.ancestors().nth(2);
    Ok(target.context("run this as `cargo xtask`")?.to_owned())
}

/// A folder under `target/`, created if it is missing.
pub fn output_folder(name: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = target()?.join(name);
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}

/// Like [`output_folder`], and empty.
pub fn clean_output_folder(name: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = output_folder(&name)?;
    fs::remove_dir_all(&folder).with_context(|| format!("cannot clear {}", folder.display()))?;
    output_folder(name)
}

/// The files with this extension in a folder, in order. A relative path starts at the root.
pub fn files(folder: impl AsRef<Path>, extension: &str) -> Result<Vec<PathBuf>> {
    let folder = folder.as_ref();
    let list = || -> io::Result<Vec<PathBuf>> {
        let entries = fs::read_dir(root().join(folder))?;
        entries.map(|entry| Ok(entry?.path())).collect()
    };
    let mut files = list().with_context(|| format!("cannot list {}", folder.display()))?;
    files.retain(|file| file.extension().is_some_and(|it| it == extension));
    files.sort();
    Ok(files)
}

/// The cargo that started us, in the repository's root.
pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root()).args(arguments);
    // These describe xtask's own package. Build scripts that watch them would rerun for nothing.
    for (name, _) in env::vars_os() {
        let is_ours = |prefix| name.to_string_lossy().starts_with(prefix);
        if is_ours("CARGO_PKG_") || is_ours("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}
