//! The task runner: `cargo xtask TASK`.

mod bench;
mod compat;
mod demo;
mod dist;
mod install;
mod os;
mod process;
mod rebuild;
mod test;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

use dist::{Dist, Profile};

#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    about = "Builds, tests and measures the project"
)]
enum Task {
    /// Install missing packages, build, and run a CUDA program
    Demo(Profile),
    /// Install missing packages, then check format, lints and all tests
    Test,
    /// Build the libraries and commands into target/dist
    Dist(Profile),
    /// Install pinned outside software under target/ and run it against us
    Compat(compat::Options),
    /// Measure the figures in docs/benchmarks.md
    Bench(bench::Options),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo(profile) => demo::run(profile),
        Task::Test => test::run(),
        Task::Dist(profile) => Dist::build(profile).map(drop),
        Task::Compat(options) => compat::run(&options),
        Task::Bench(options) => bench::run(&options),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
