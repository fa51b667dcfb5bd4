//! The task runner: `cargo xtask TASK`. On Windows it has only `dist`.

#[cfg(unix)]
mod bench;
#[cfg(unix)]
mod compat;
#[cfg(unix)]
mod demo;
#[cfg(unix)]
mod dist;
#[cfg(unix)]
mod families;
#[cfg(unix)]
mod fuzz;
#[cfg(unix)]
mod install;
mod licences;
mod metadata;
#[cfg(unix)]
mod os;
#[cfg(unix)]
mod package;
#[cfg_attr(windows, allow(dead_code))]
mod process;
#[cfg(unix)]
mod rebuild;
#[cfg(unix)]
mod test;
mod windows;
#[cfg_attr(windows, allow(dead_code))]
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

const ABOUT: &str = "Builds, tests and measures the project";

#[cfg(unix)]
#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = ABOUT)]
enum Task {
    /// Install missing packages, build, and run a CUDA program
    Demo(dist::Profile),
    /// Install missing packages, then check format, lints and all tests
    Test,
    /// Build the libraries and commands into target/dist
    Dist(dist::Profile),
    /// Build a tarball and a Python wheel into target/packages
    Package(package::Options),
    /// Install pinned outside software under target/ and run it against us
    Compat(compat::Options),
    /// Measure the figures in the docs
    Bench(bench::Options),
    /// Install cargo-fuzz under target/ and fuzz our parsers
    Fuzz(fuzz::Options),
}

#[cfg(unix)]
fn run(task: Task) -> Result<()> {
    match task {
        Task::Demo(profile) => demo::run(profile),
        Task::Test => test::run(),
        Task::Dist(profile) => dist::Dist::build(profile).map(drop),
        Task::Package(options) => package::run(&options),
        Task::Compat(options) => compat::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Fuzz(options) => fuzz::run(&options),
    }
}

#[cfg(windows)]
#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = ABOUT)]
enum Task {
    /// Build the libraries and commands into target/dist, and zip them
    Dist,
}

#[cfg(windows)]
fn run(Task::Dist: Task) -> Result<()> {
    windows::native::dist()
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
