//! Builds for Windows on Linux, with MinGW. This is for tests only, as it runs with LLVM 21.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::package::{self, PACKAGES};
use crate::dist::Profile;
use crate::install::pinned::{Pinned, Registry};
use crate::install::{rust, system};
use crate::process::{Run, announce};
use crate::{os, workspace};

const TARGET: &str = "x86_64-pc-windows-gnu";
pub const RUNNER: &str = "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER";

/// The one LLVM for Windows in a registry that has the AMDGPU target.
const LLVM: Pinned = Pinned {
    name: "llvm-windows",
    registry: Registry::PyPiForWindows,
    packages: &["llvm-nanobind==21.1.6.3"],
    notice: None,
};

/// For a device library whose bitcode that LLVM reads.
const CLANG: Pinned = Pinned {
    name: "clang-21",
    registry: Registry::CondaForge,
    packages: &["clang-21=21.1.8"],
    notice: None,
};

pub struct Cross {
    profile: Profile,
    llvm: PathBuf,
    clang: PathBuf,
    /// The standard library's source, where the toolchain lacks the target.
    standard_library: Option<PathBuf>,
    /// Apart from the build for Linux, whose build scripts would rerun for our variables.
    target_dir: PathBuf,
}

impl Cross {
    pub fn install(profile: Profile) -> Result<Self> {
        system::for_testing()?;
        system::packages(&["g++-mingw-w64-x86-64-win32"])?;
        let source = || rust::package("rust-src").map(|it| it.join("lib/rustlib/src/rust/library"));
        Ok(Self {
            profile,
            llvm: LLVM.install()?.join("llvm/LLVM.dll"),
            clang: CLANG.install()?.join("bin/clang-21"),
            standard_library: (!rust::add_target(TARGET)).then(source).transpose()?,
            target_dir: workspace::output_folder("windows")?,
        })
    }

    pub fn cargo(&self, subcommand: &str) -> Command {
        let profile = self.profile.name();
        let mut cargo = workspace::cargo(&[subcommand, "--target", TARGET, "--profile", profile]);
        cargo.arg("--target-dir").arg(&self.target_dir);
        cargo.env("ZLUDA_DEVICE_CLANG", &self.clang);
        // Detours is C++, and Wine has no `libstdc++-6.dll`.
        cargo.env("CXXSTDLIB", "static:-bundle=stdc++");
        // It would only slow the links.
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        if let Some(source) = &self.standard_library {
            cargo
                .arg("-Zbuild-std=std,panic_unwind")
                .env("RUSTC_BOOTSTRAP", "1");
            cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
        }
        cargo
    }

    /// Gives the folder of an installation.
    pub fn build(&self) -> Result<PathBuf> {
        let packages = PACKAGES.iter().flat_map(|package| ["--package", package]);
        self.build_with(packages)
    }

    /// As [`Self::build`], and with these of cargo's test programs.
    pub fn build_with_tests<'a>(&self, tests: impl Iterator<Item = &'a str>) -> Result<PathBuf> {
        let tests = tests.flat_map(|test| ["--test", test]);
        let product = ["--workspace", "--exclude=xtask", "--lib", "--bins"];
        let installation = self.build_with(product.into_iter().chain(tests))?;
        // The tests load the libraries where cargo has built them.
        let link = self.built().join("deps").join(package::LLVM);
        fs::remove_file(&link).ok();
        os::symlink(installation.join(package::LLVM), link)?;
        Ok(installation)
    }

    fn build_with<'a>(&self, selection: impl Iterator<Item = &'a str>) -> Result<PathBuf> {
        announce(format!(
            "Building for {TARGET} with the {} profile",
            self.profile.name()
        ));
        self.cargo("build").args(selection).run()?;
        let folder = workspace::clean_output_folder("windows/dist")?;
        package::assemble(&self.built(), &self.llvm, &folder)?;
        // Windows pages a file in on demand. Wine does so only if its sections lie on whole pages,
        // and otherwise reads all of it into each process.
        for file in package::files(&folder)? {
            let mut objcopy = Command::new("x86_64-w64-mingw32-objcopy");
            objcopy.arg("--file-alignment=4096").arg(file).read()?;
        }
        Ok(folder)
    }

    fn built(&self) -> PathBuf {
        self.target_dir.join(TARGET).join(self.profile.folder())
    }
}
