//! `zluda_with`: starts a program so that it, and the programs it starts, load our CUDA driver.

mod dump;
mod error;
mod keep_ptx;
#[cfg(target_os = "linux")]
mod linux;
mod sanitize;
#[cfg(windows)]
mod windows;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, ValueHint};
use clap_complete::Shell;
use zluda_findings::Printable;

#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(windows)]
use windows as platform;

/// Runs a CUDA program on an AMD GPU, or on the software GPU if there is none.
#[derive(Parser)]
#[command(name = "zluda_with", version, arg_required_else_help = true)]
#[command(override_usage = "zluda_with [OPTIONS] [--] PROGRAM [ARGUMENT]...")]
#[command(after_help = "\
The exit status is the program's, or 1 if that is 0 and the sanitizer found something. If the
program cannot be started, the status is 127 (not found), 126 (not executable) or 125 (a fault of
this installation, or of the folder for --dump).")]
struct Options {
    #[command(flatten)]
    sanitize: sanitize::Options,
    #[command(flatten)]
    dump: dump::Options,
    /// Print the launches, time and resources of each kernel when the program exits
    #[arg(long)]
    profile: bool,
    /// Print the script with which a shell completes this command
    #[arg(long, exclusive = true, value_name = "SHELL")]
    completions: Option<Shell>,
    /// The program, and its arguments
    #[arg(value_hint = ValueHint::CommandWithArguments)]
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    if let Some(shell) = options.completions {
        return print_completions(shell);
    }
    let (program, arguments) = options
        .command
        .split_first()
        .expect("clap requires a program");
    if options.profile {
        // SAFETY: There is no other thread.
        unsafe { std::env::set_var("ZLUDA_PROFILE", "1") };
    }
    let run = |dump: Option<_>| platform::run(program, arguments, dump.as_ref());
    let supervised = options.sanitize.supervise();
    let outcome = supervised.unwrap_or_else(|| options.dump.prepare().and_then(run));
    outcome.unwrap_or_else(|error| {
        error::say(Printable(&error));
        error.exit_code()
    })
}

fn print_completions(shell: Shell) -> ExitCode {
    // The generator would panic if it could not write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Options::command(), "zluda_with", &mut script);
    let written = io::stdout().write_all(&script);
    written.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
