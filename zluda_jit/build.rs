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

/// All else in a crate's folder may go into its code.
const LEFT_OUT: [&str; 2] = ["benches", "tests"];
/// As in the build script of `ptx`.
const OTHER_CLANG: &str = "ZLUDA_DEVICE_CLANG";

fn main() -> io::Result<()> {
    let mut crates = BTreeSet::new();
    add_with_dependencies("zluda_jit", &mut crates)?;
    let mut parts = vec![PathBuf::from("../Cargo.lock")];
    for folder in &crates {
        parts.extend(entries(folder)?);
    }
    parts.retain(|path| path.exists() && !LEFT_OUT.iter().any(|name| path.ends_with(name)));

    let mut hash = Xxh3::new();
    for path in parts {
        println!("cargo::rerun-if-changed={}", path.display());
        add_tree(&path, &mut hash)?;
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
        for entry in entries(path)? {
            add_tree(&entry, hash)?;
        }
    }
    Ok(())
}

fn entries(folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
    let entries = fs::read_dir(folder)?;
    entries.map(|entry| Ok(entry?.path())).collect()
}

/// It compiles the device library, and tells a distribution's patched builds of one LLVM apart.
fn clang_version() -> String {
    let folder = env::var_os("DEP_ZLUDA_LLVM_BIN_DIR").unwrap_or_default();
    println!("cargo::rerun-if-env-changed={OTHER_CLANG}");
    let other = env::var_os(OTHER_CLANG).map(PathBuf::from);
    let mut clang = Command::new(other.unwrap_or_else(|| Path::new(&folder).join("clang")));
    let printed = clang.arg("--version").output().map(|output| output.stdout);
    String::from_utf8_lossy(&printed.unwrap_or_default()).into_owned()
}
