//! The system's packages. We install them where apt can, and say what is needed elsewhere.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::apt::{self, Sources};
use crate::os;
use crate::process::{Run, announce};
use crate::workspace::cargo;

const LLVM_VERSION: &str = "22";
/// Names an LLVM to use in place of the system's. The build scripts read it too.
const LLVM_PREFIX: &str = "LLVM_SYS_221_PREFIX";

const BUILD_PACKAGES: &[&str] = &["g++", "libffi-dev", "libzstd-dev", "zlib1g-dev"];
const LLVM_BUILD_PACKAGES: &[&str] = &["llvm-22-dev", "clang-22"];
const LLVM_TEST_PACKAGES: &[&str] = &["lld-22"];

/// Installs what `cargo build` needs.
pub fn for_building() -> Result<()> {
    with_llvm(LLVM_BUILD_PACKAGES, &["clang++"])
}

/// Installs what `cargo fmt`, `cargo clippy` and `cargo test` need.
pub fn for_testing() -> Result<()> {
    let packages = [LLVM_BUILD_PACKAGES, LLVM_TEST_PACKAGES].concat();
    with_llvm(&packages, &["clang++", "ld.lld"])?;
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !cargo(&[subcommand, "--version"]).succeeds() {
            announce(format!("Installing {component} with rustup"));
            let added = Command::new("rustup")
                .args(["component", "add", component])
                .run();
            added.with_context(|| format!("install {component} for your Rust toolchain"))?;
        }
    }
    Ok(())
}

/// Installs whichever of these Debian packages are missing. Does nothing on a system without apt.
pub fn packages(wanted: &[&str]) -> Result<()> {
    if !exists("apt-get") {
        return Ok(());
    }
    let missing = Vec::from_iter(wanted.iter().copied().filter(|it| !apt::is_installed(it)));
    if missing.is_empty() {
        return Ok(());
    }
    let list = missing.join(" ");
    if !os::is_root() && !exists("sudo") {
        bail!("there is no sudo here; as root, run `apt-get install {list}`");
    }

    announce(format!("Installing with apt-get: {list}"));
    let offers_llvm = |sources: &Sources| {
        let mut llvm = missing.iter().filter(|it| it.contains(LLVM_VERSION));
        llvm.all(|package| sources.offer(package))
    };
    let own = Sources::of_system();
    if offers_llvm(&own) {
        return own.install(&missing);
    }
    // That is where Debian 12 has this LLVM.
    match Sources::with_debians_security_updates()?.filter(offers_llvm) {
        Some(sources) => sources.install(&missing),
        None => bail!(
            "this system's package sources have no LLVM {LLVM_VERSION}. Add LLVM's own, as \
             https://apt.llvm.org describes, and run this again; or set {LLVM_PREFIX} to the \
             folder of an LLVM {LLVM_VERSION} that has clang, lld and the static libraries"
        ),
    }
}

/// The path of a program that belongs to our LLVM, such as `clang++`.
pub fn llvm_tool(name: &str) -> Result<PathBuf> {
    let configs = match env::var_os(LLVM_PREFIX) {
        Some(prefix) => vec![Path::new(&prefix).join("bin/llvm-config")],
        None => vec![
            format!("llvm-config-{LLVM_VERSION}").into(),
            "llvm-config".into(),
        ],
    };
    let tool = configs.iter().find_map(|config| {
        let ask = |question| Command::new(config).arg(question).read().ok();
        let is_ours = ask("--version")?.split('.').next() == Some(LLVM_VERSION);
        let tool = Path::new(ask("--bindir")?.trim()).join(name);
        (is_ours && tool.exists()).then_some(tool)
    });
    tool.with_context(|| {
        format!(
            "cannot find the {name} of LLVM {LLVM_VERSION}. Install that LLVM with clang, lld and \
             its static libraries, a C++ compiler, and the development files of libffi, zlib and \
             zstd. If its llvm-config is not on PATH, set {LLVM_PREFIX} to the folder above its bin"
        )
    })
}

fn with_llvm(llvm_packages: &[&str], tools: &[&str]) -> Result<()> {
    match env::var_os(LLVM_PREFIX) {
        Some(_) => packages(BUILD_PACKAGES)?,
        None => packages(&[llvm_packages, BUILD_PACKAGES].concat())?,
    }
    tools.iter().try_for_each(|tool| llvm_tool(tool).map(drop))
}

pub fn exists(program: &str) -> bool {
    Command::new(program).arg("--version").succeeds()
}
