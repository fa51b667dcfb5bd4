//! Names this build of the compiler by a hash of all that decides its output, for the cache's keys.
//!
//! The driver and the `zluda` command are different programs that must agree on it, so it comes from
//! the sources and not from a binary.

use std::{
    collections::BTreeSet,
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use xxhash_rust::xxh3::Xxh3;

/// What of a crate's folder goes into its code.
const PARTS: [&str; 5] = ["Cargo.toml", "build", "build.rs", "device", "src"];

fn main() -> io::Result<()> {
    let mut crates = BTreeSet::new();
    add_with_dependencies("zluda_jit", &mut crates)?;
    let parts = crates
        .iter()
        .flat_map(|folder| PARTS.map(|part| folder.join(part)));

    let mut hash = Xxh3::new();
    for path in parts.chain(["../Cargo.lock".into()]) {
        if path.exists() {
            println!("cargo::rerun-if-changed={}", path.display());
            add_tree(&path, &mut hash)?;
        }
    }
    hash.update(clang_version().as_bytes());
    println!("cargo::rustc-env=COMPILER_BUILD={:032x}", hash.digest128());
    Ok(())
}

/// Follows the dependencies that are crates of this workspace.
fn add_with_dependencies(name: &str, crates: &mut BTreeSet<PathBuf>) -> io::Result<()> {
    let folder = Path::new("..").join(name);
    let manifest = folder.join("Cargo.toml");
    if name.is_empty() || !manifest.exists() || !crates.insert(folder) {
        return Ok(());
    }
    let manifest = fs::read_to_string(manifest)?;
    let mut keys = manifest
        .lines()
        .filter_map(|line| line.split(['.', ' ']).next());
    keys.try_for_each(|key| add_with_dependencies(key, crates))
}

fn add_tree(path: &Path, hash: &mut Xxh3) -> io::Result<()> {
    hash.update(path.as_os_str().as_encoded_bytes());
    if path.is_file() {
        let contents = fs::read(path)?;
        hash.update(&contents.len().to_le_bytes());
        hash.update(&contents);
    } else if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        for entry in entries.collect::<io::Result<BTreeSet<_>>>()? {
            add_tree(&entry, hash)?;
        }
    }
    Ok(())
}

/// It compiles the device library, and tells a distribution's patched builds of one LLVM apart.
fn clang_version() -> String {
    let folder = env::var_os("DEP_ZLUDA_LLVM_BIN_DIR").unwrap_or_default();
    let mut clang = Command::new(Path::new(&folder).join("clang"));
    let printed = clang.arg("--version").output().map(|output| output.stdout);
    String::from_utf8_lossy(&printed.unwrap_or_default()).into_owned()
}
