//! Starts a process for each case, and judges or prints what it reports.

use std::env;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use zluda_tests::api::CUDA_SUCCESS;

use crate::case::Case;
use crate::child;

/// Names the case that a child is to run.
const CASE: &str = "ZLUDA_TEST_CASE";
const MAX_REFUSAL_BYTES: f64 = 200e6;
const RUNS: usize = 3;

struct Cost {
    seconds: f64,
    bytes: f64,
}

pub fn main(cases: Vec<Case>) -> ExitCode {
    if let Ok(name) = env::var(CASE) {
        child::run(cases.iter().find(|case| case.name == name).unwrap());
        return ExitCode::SUCCESS;
    }
    let arguments = Arguments::from_args();
    if arguments.bench {
        print_costs(&cases);
        return ExitCode::SUCCESS;
    }
    let trial = |case: Case| Trial::test(case.name, move || test(&case));
    libtest_mimic::run(&arguments, cases.into_iter().map(trial).collect()).exit_code()
}

fn test(case: &Case) -> Result<(), Failed> {
    let Cost { bytes, .. } = attempt(case)?;
    match case.refusal.is_some() && bytes > MAX_REFUSAL_BYTES {
        true => Err(format!("the refusal took {bytes} bytes").into()),
        false => Ok(()),
    }
}

fn print_costs(cases: &[Case]) {
    println!("{:<44}{:>10}{:>9}", "Refusal of", "Time", "Memory");
    for case in cases.iter().filter(|case| case.refusal.is_some()) {
        let costs = [(); RUNS].map(|()| attempt(case).unwrap());
        let seconds = costs.iter().map(|it| it.seconds).fold(f64::MAX, f64::min);
        let bytes = costs.iter().map(|it| it.bytes).fold(0.0, f64::max);
        let (name, megabytes) = (case.name, bytes / 1e6);
        println!("{name:<44}{seconds:>8.3} s{megabytes:>6.0} MB");
    }
}

/// Fails unless the driver gives the case's outcome.
fn attempt(case: &Case) -> Result<Cost, Failed> {
    let mut command = Command::new(env::current_exe()?);
    command.env(CASE, case.name);
    command.env_remove("ZLUDA_LOG");
    command.env_remove("CUDA_MODULE_LOADING");
    let output = command.output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    let figures: Result<Vec<f64>, _> = stdout.split_whitespace().map(str::parse).collect();
    let (true, Ok(&[code, seconds, bytes])) = (output.status.success(), figures.as_deref()) else {
        return Err(format!("the process ended with {}:\n{stderr}", output.status).into());
    };
    let (expected, words) = case.refusal.unwrap_or((CUDA_SUCCESS, ""));
    if code != f64::from(expected.0) || !stderr.contains(words) {
        return Err(format!("expected {expected} and `{words}`, found {code}:\n{stderr}").into());
    }
    Ok(Cost { seconds, bytes })
}
