//! `cargo xtask demo`: builds `examples/raymarch` with clang and runs it on our library.

use std::process::Command;

use anyhow::Result;

use crate::dist::{Dist, Profile};
use crate::install::system;
use crate::process::{Run, announce};
use crate::{os, workspace};

pub fn run(profile: Profile) -> Result<()> {
    let dist = Dist::build(profile)?;
    let sources = workspace::root().join("examples/raymarch");
    let output = workspace::output_folder("demo")?;
    let program = output.join("raymarch");
    let compiler = system::llvm_tool("clang++")?;
    let clang = || {
        let mut clang = Command::new(&compiler);
        clang
            .current_dir(&output)
            .args(["-std=c++20", "-O2", "-Wall"]);
        clang
    };

    announce("Compiling examples/raymarch for an NVIDIA GPU");
    clang()
        .args([
            "--cuda-device-only",
            "--cuda-gpu-arch=sm_80",
            "--cuda-feature=+ptx80",
        ])
        // Neither use a CUDA toolkit nor look for one.
        .args(["-nocudainc", "-nocudalib", "--cuda-path=/nonexistent", "-S"])
        .arg(sources.join("scene.cu"))
        .args(["-o", "scene.ptx"])
        .run()?;
    clang()
        .args(["--embed-dir=.", "-Wno-c23-extensions"])
        .args([sources.join("main.cpp"), sources.join("picture.cpp")])
        .arg("-L")
        .arg(dist.lib())
        .args(["-lcuda", "-lz", "-o"])
        .arg(&program)
        .run()?;

    let mut command = dist.command(&program)?;
    command.arg(output.join("raymarch.png"));
    let (variable, lib) = (os::LIBRARY_PATH, dist.lib());
    announce(format!("{variable}={} {}", lib.display(), command.line()));
    command.run()
}
