//! Counts the processor's instructions with valgrind. Unlike time, they owe nothing to its caches.

use std::{env, error::Error, process::Command};

use crate::shapes::Shape;

/// Tells a child the size of its module, and how many times to compile it.
const TASK: &str = "SCALING_TASK";

/// What this process is to do, if it is being counted.
pub fn task() -> Option<(usize, usize)> {
    let task = env::var(TASK).ok()?;
    let (size, runs) = task.split_once(' ')?;
    size.parse().ok().zip(runs.parse().ok())
}

/// Of one compilation, without the making of its text.
pub fn instructions(shape: &Shape, size: usize) -> Result<f64, Box<dyn Error>> {
    let count = |runs: usize| -> Result<f64, Box<dyn Error>> {
        let output = Command::new("valgrind")
            .args([
                "--tool=cachegrind",
                "--cache-sim=no",
                "--cachegrind-out-file=/dev/null",
            ])
            .arg(env::current_exe()?)
            .arg(shape.name)
            .env(TASK, format!("{size} {runs}"))
            .output()
            .map_err(|error| format!("cannot start valgrind: {error}"))?;
        let report = String::from_utf8_lossy(&output.stderr);
        let total = report
            .split_once(" refs:")
            .filter(|_| output.status.success());
        let total = total.and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(total.ok_or(report.to_string())?.replace(',', "").parse()?)
    };
    Ok(count(1)? - count(0)?)
}
