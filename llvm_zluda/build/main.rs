//! Links the parts of LLVM that we use: statically, or on Windows through a table of jumps.
//!
//! The build scripts of dependent crates find the matching clang in `DEP_ZLUDA_LLVM_BIN_DIR`.

mod jump_table;

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

const MAJOR_VERSION: &str = "22";
/// llvm-sys reads the same variable, so both find the same LLVM.
const PREFIX_VARIABLE: &str = "LLVM_SYS_221_PREFIX";
/// The execution engine is there only because dropping an inkwell module refers to it.
const COMPONENTS: [&str; 5] = ["amdgpu", "executionengine", "irreader", "linker", "passes"];
/// What those components need of the system. `--system-libs` also lists Z3 and libxml2.
const SYSTEM_LIBRARIES: [&str; 3] = ["z", "zstd", "stdc++"];

fn main() {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-env-changed={PREFIX_VARIABLE}");
    if let Err(message) = link_llvm() {
        println!("cargo::error={message}");
    }
}

fn link_llvm() -> Result<(), String> {
    let config = find_llvm_config()?;

    match env::var_os("CARGO_CFG_WINDOWS") {
        Some(_) => jump_table::generate(Path::new(&query(&config, &["--includedir"])?))
            .map_err(|error| format!("cannot list the functions of LLVM's C interface: {error}"))?,
        None => link_statically(&config)?,
    }

    let bin_dir = query(&config, &["--bindir"])?;
    let version = query(&config, &["--version"])?;
    println!("cargo::metadata=bin_dir={bin_dir}");
    println!("cargo::rustc-env=LLVM_BIN_DIR={bin_dir}");
    println!("cargo::rustc-env=LLVM_VERSION={version}");
    Ok(())
}

fn link_statically(config: &Path) -> Result<(), String> {
    let library_dir = query(config, &["--libdir"])?;
    println!("cargo::rustc-link-search=native={library_dir}");
    let arguments = [&["--link-static", "--libs"][..], &COMPONENTS].concat();
    for flag in query(config, &arguments)?.split_whitespace() {
        // Without `-bundle`, rustc would copy all of LLVM into this crate's rlib.
        let name = flag.trim_start_matches("-l");
        println!("cargo::rustc-link-lib=static:-bundle={name}");
    }
    for name in SYSTEM_LIBRARIES {
        println!("cargo::rustc-link-lib=dylib={name}");
    }
    Ok(())
}

fn find_llvm_config() -> Result<PathBuf, String> {
    let candidates = match env::var_os(PREFIX_VARIABLE) {
        Some(prefix) => vec![Path::new(&prefix).join("bin/llvm-config")],
        None => vec![
            format!("llvm-config-{MAJOR_VERSION}").into(),
            "llvm-config".into(),
        ],
    };
    let has_our_version = |config: &PathBuf| {
        query(config, &["--version"])
            .is_ok_and(|version| version.split('.').next() == Some(MAJOR_VERSION))
    };
    candidates.into_iter().find(has_our_version).ok_or(format!(
        "LLVM {MAJOR_VERSION} was not found. Run `cargo xtask test` to install it, \
         or set {PREFIX_VARIABLE} to the folder that holds its bin/llvm-config."
    ))
}

fn query(config: &Path, arguments: &[&str]) -> Result<String, String> {
    let failure = |reason: &str| format!("{} {arguments:?}: {reason:?}", config.display());
    let output = Command::new(config)
        .args(arguments)
        .output()
        .map_err(|error| failure(&error.to_string()))?;
    if !output.status.success() {
        return Err(failure(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
