//! The `zluda` command. `docs/commands.md` is its manual.

mod cache;
mod check;
mod compile;
mod folder;
mod info;
mod input;
mod loader;
mod precompile;
mod selftest;
mod trace;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use zluda_findings::Printable;

/// Compiles and checks CUDA code for AMD GPUs.
#[derive(Parser)]
#[command(name = "zluda", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile PTX to a code object, or show a step on the way
    Compile(compile::Arguments),
    /// Say which kernels will run, why the others will not, and which NVIDIA libraries are needed
    Check(check::Arguments),
    /// Fill the cache with the kernels of a program or folder, on all cores
    Precompile(precompile::Arguments),
    /// Show or empty the cache of compiled kernels
    #[command(subcommand)]
    Cache(cache::Action),
    /// Run the conformance cases on this machine's GPUs, and write a report
    Selftest(selftest::Arguments),
    /// Show what was found of HIP, the GPUs and the cache, and each problem with its remedy
    Info(info::Arguments),
    /// Show the calls that `zluda_with --dump` has logged, or export them for Perfetto
    Trace(trace::Arguments),
    /// Print the script with which a shell completes this command
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    let out = &mut io::stdout().lock();
    let result = match Arguments::parse().command {
        Command::Compile(arguments) => compile::run(&arguments, out).map(|()| ExitCode::SUCCESS),
        Command::Check(arguments) => check::run(&arguments, out),
        Command::Precompile(arguments) => precompile::run(&arguments, out),
        Command::Cache(action) => cache::run(action, out).map(|()| ExitCode::SUCCESS),
        Command::Selftest(arguments) => selftest::run(&arguments, out),
        Command::Info(arguments) => info::run(&arguments, out),
        Command::Trace(arguments) => trace::run(&arguments, out).map(|()| ExitCode::SUCCESS),
        Command::Completions { shell } => print_completions(shell, out),
    };
    result.unwrap_or_else(|error| {
        if !is_broken_pipe(&error) {
            // A diagnostic of the compiler's has several lines.
            for line in format!("zluda: {error:#}").lines() {
                let _ = writeln!(io::stderr(), "{}", Printable(line));
            }
        }
        ExitCode::FAILURE
    })
}

fn print_completions(shell: Shell, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    // The generator would panic if it could not write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "zluda", &mut script);
    out.write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// The reader has seen enough, as `head` soon has.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    kind == Some(io::ErrorKind::BrokenPipe)
}
