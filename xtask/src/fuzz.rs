//! `cargo xtask fuzz`: runs libFuzzer on our parsers, one at a time.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use crate::install::pinned::{Pinned, Registry};
use crate::install::system;
use crate::os;
use crate::process::{Run, announce};
use crate::workspace::{self, cargo};

const MANIFEST: &str = "--manifest-path=fuzz/Cargo.toml";
/// cargo-fuzz always builds for a named target.
const TRIPLE: &str = "x86_64-unknown-linux-gnu";
/// The checks hold each input to 200 MB themselves. This is for the process with its corpus.
const OPTIONS: [&str; 3] = ["-timeout=5", "-rss_limit_mb=1024", "-print_final_stats=1"];
const POLL_INTERVAL: Duration = Duration::from_millis(200);

const CARGO_FUZZ: Pinned = Pinned {
    name: "cargo-fuzz",
    registry: Registry::Crates,
    packages: &["cargo-fuzz@0.13.2"],
    notice: None,
};

#[derive(clap::Args)]
pub struct Options {
    /// Names of files in fuzz/targets [default: all]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The processor time for each target
    #[arg(long, value_name = "N", default_value_t = 300)]
    seconds: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let targets = chosen(&options.targets)?;
    let programs = build()?;
    let mut failed = Vec::new();
    for target in &targets {
        announce(format!("Fuzzing {target} for {} s", options.seconds));
        if !fuzz(&programs.join(target), target, options.seconds)? {
            failed.push(target.as_str());
        }
    }
    ensure!(failed.is_empty(), "findings in {}", failed.join(", "));
    Ok(())
}

/// `cargo fmt` and `cargo clippy` on the main workspace leave the fuzzers' own out.
pub fn lint() -> Result<()> {
    announce("cargo fmt and clippy on the fuzzers");
    copy_lock_file()?;
    cargo(&["fmt", MANIFEST, "--check"]).run()?;
    let mut clippy = cargo(&["clippy", MANIFEST, "--no-default-features", "--target-dir"]);
    clippy.arg(workspace::target()?);
    clippy.args(["--", "-D", "warnings"]).run()
}

fn chosen(names: &[String]) -> Result<Vec<String>> {
    let files = workspace::files("fuzz/targets", "rs")?;
    let stems = files.iter().filter_map(|file| file.file_stem());
    let all = Vec::from_iter(stems.map(|stem| stem.to_string_lossy().into_owned()));
    for name in names {
        ensure!(all.contains(name), "`{name}` is none of {}", all.join(", "));
    }
    Ok(if names.is_empty() { all } else { names.into() })
}

/// So that the fuzzers have the versions of crates that the product has.
fn copy_lock_file() -> Result<()> {
    let root = workspace::root();
    fs::copy(root.join("Cargo.lock"), root.join("fuzz/Cargo.lock"))?;
    Ok(())
}

/// Gives the folder of the programs.
fn build() -> Result<PathBuf> {
    system::for_testing()?;
    let mut path = vec![CARGO_FUZZ.install()?.join("bin")];
    path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    copy_lock_file()?;
    let folder = workspace::output_folder("fuzz/build")?;
    announce("Building the fuzzers");
    let mut build = cargo(&["fuzz"]);
    build.env("PATH", env::join_paths(path)?);
    // The parsers are safe Rust, and without a sanitizer the stable toolchain will do.
    build.args(["build", "--sanitizer=none", "--codegen-units=16"]);
    build.args(["--target", TRIPLE, "--target-dir"]);
    build.arg(&folder).run()?;
    Ok(folder.join(TRIPLE).join("release"))
}

/// Prints the figures, and says whether the target held.
fn fuzz(program: &Path, target: &str, seconds: u32) -> Result<bool> {
    let home = Path::new("fuzz").join(target);
    let seeds = workspace::clean_output_folder(home.join("seeds"))?;
    let corpus = workspace::output_folder(home.join("corpus"))?;
    let findings = workspace::output_folder(home.join("findings"))?;
    let log = findings.with_file_name("log");

    let mut command = Command::new(program);
    command.env("ZLUDA_FUZZ_SEEDS", &seeds).args(OPTIONS);
    command.arg(format!("-artifact_prefix={}/", findings.display()));
    command.args([corpus, seeds]).stderr(File::create(&log)?);
    let fuzzer = command.spawn().context("cannot start the fuzzer")?;
    let (status, used) = stop_after(fuzzer, seconds)?;

    let text = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
    let last = |label| text.rsplit_once(label)?.1.split_whitespace().next();
    let [inputs, edges] = ["number_of_executed_units:", " cov:"].map(|it| last(it).unwrap_or("no"));
    println!("{target}: {inputs} inputs and {edges} edges in {used:.0} s");
    if !status.success() {
        println!("{target} failed ({status}): see {}", log.display());
    }
    Ok(status.success())
}

/// Also gives the processor time. libFuzzer's own limit is on the wall clock, which says little on
/// a busy machine.
fn stop_after(mut fuzzer: Child, seconds: u32) -> Result<(ExitStatus, f64)> {
    loop {
        let used = os::processor_seconds(fuzzer.id()).context("cannot time the fuzzer")?;
        if let Some(status) = fuzzer.try_wait()? {
            return Ok((status, used));
        }
        if used >= seconds.into() {
            // On this signal, libFuzzer prints its figures and exits.
            os::signal(fuzzer.id(), libc::SIGUSR1);
            return Ok((fuzzer.wait()?, used));
        }
        thread::sleep(POLL_INTERVAL);
    }
}
