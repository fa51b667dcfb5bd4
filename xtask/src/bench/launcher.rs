//! What `zluda_with.exe` adds to a program's start, under Wine.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::dist::Profile;
use crate::process::{Run, announce};
use crate::windows::cross::Cross;
use crate::windows::programs;
use crate::windows::wine::{self, Wine};

const RUNS: usize = 31;

pub fn run() -> Result<()> {
    let installation = Cross::install(Profile::default())?.build()?;
    let programs = programs::build()?;
    let wine = Wine::start(&programs)?;
    let program = wine::path(&programs.join("memory.exe"));
    let mut commands = [wine.command("wine"), wine.command("wine")];
    commands[0].arg(&program);
    commands[1]
        .arg(installation.join("zluda_with.exe"))
        .arg(&program);

    announce("A Windows program that does next to nothing, from start to exit");
    // By turns, so that both meet the same load.
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (command, samples) in commands.iter_mut().zip(&mut samples) {
            samples.push(measure(command)?);
        }
    }
    let [direct, launched] = samples.map(Figures::of);
    println!("{:<12}{:>10}{:>10}{:>10}", "", "best", "median", "memory");
    direct.print("directly");
    launched.print("zluda_with");
    Figures(std::array::from_fn(|it| launched.0[it] - direct.0[it])).print("added");
    Ok(())
}

/// The wall time, and the bytes that the program and the launcher have resident together.
fn measure(command: &mut Command) -> Result<(Duration, u64)> {
    let start = Instant::now();
    let printed = command.read()?;
    let bytes = printed
        .trim()
        .parse()
        .context("the program gives no size")?;
    Ok((start.elapsed(), bytes))
}

/// The best and the median time in milliseconds, and the largest size in megabytes.
struct Figures([f64; 3]);

impl Figures {
    fn of(mut samples: Vec<(Duration, u64)>) -> Self {
        samples.sort();
        let milliseconds = |index: usize| samples[index].0.as_secs_f64() * 1e3;
        let bytes = samples.iter().fold(0, |most, (_, bytes)| most.max(*bytes));
        Self([milliseconds(0), milliseconds(RUNS / 2), bytes as f64 / 1e6])
    }

    fn print(&self, label: &str) {
        let [best, median, memory] = self.0;
        println!("{label:<12}{best:>7.0} ms{median:>7.0} ms{memory:>7.1} MB");
    }
}
