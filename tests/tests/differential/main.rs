//! Differential tests of the compiler, on random kernels.
//!
//! Each seed's kernel runs unoptimised and optimised on two GPUs, and must give what an evaluator
//! gives. `ZLUDA_TEST_SEEDS` chooses the seeds, as in `7` or `0..10000`.

mod evaluate;
mod generate;
mod program;
mod run;
mod shrink;

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, fs, thread};

use zluda_reference::Random;

use evaluate::evaluate;
use generate::{Catalogue, generate};
use program::Program;
use run::{Failure, Gpu, LEVELS, Setting};

const SEEDS: &str = "ZLUDA_TEST_SEEDS";
const SAMPLE: Range<u64> = 0..36;
/// These meet faults of LLVM 22 that we avoid, and that need a whole kernel to show.
const TRAPS: [u64; 9] = [
    91,    // Scalar registers are spilled across a loop's turns.
    478,   // The same.
    1281,  // The upper half of a scalar register is copied.
    2675,  // An addition to a product gives a carry.
    4564,  // `abs` in one case of a switch feeds a phi.
    5169,  // A half that came from a bfloat is flushed.
    6702,  // A negative zero is packed beside another half.
    6731,  // Arithmetic on constants follows a loop, without optimisation.
    10615, // The bits of a choice between constant pairs meet a constant.
];
/// One of each family that the software GPU executes.
const SOFTWARE_GPUS: &str = "gfx90a,gfx942,gfx1010,gfx1030,gfx1100,gfx1151,gfx1201";
/// Only a kernel or a compilation that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

fn seeds() -> Vec<u64> {
    let Ok(text) = env::var(SEEDS) else {
        return SAMPLE.chain(TRAPS).collect();
    };
    let number = |text: &str| -> u64 { text.parse().expect("seeds are given as `7` or `0..100`") };
    let seeds = match text.split_once("..") {
        Some((start, end)) => number(start)..number(end),
        None => number(&text)..number(&text) + 1,
    };
    assert!(!seeds.is_empty(), "{text} holds no seed");
    seeds.collect()
}

fn save(name: &str, ptx: &impl Display) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential");
    fs::create_dir_all(&folder).expect("the folder can be made");
    let path = folder.join(format!("{name}.ptx"));
    fs::write(&path, ptx.to_string()).expect("the file can be written");
    path
}

#[test]
fn random_kernels_agree_with_the_evaluator() {
    if env::var_os("ZLUDA_SIM_DEVICES").is_none() {
        // SAFETY: No library is loaded yet, and the tests read variables under std's lock.
        unsafe { env::set_var("ZLUDA_SIM_DEVICES", SOFTWARE_GPUS) };
    }
    let (catalogue, seeds, watchdog) = (Catalogue::new(), seeds(), watchdog());
    let gpus = run::gpus().unwrap();
    let mut failed = Vec::new();
    for (&seed, done) in seeds.iter().zip(1_usize..) {
        let program = generate(&catalogue, seed);
        let expected = evaluate(&program);
        for setting in settings(&gpus, seed) {
            let check = |program: &Program, expected: &[u8]| {
                let run = format!("seed {seed} on {setting}");
                watchdog.send((run, program.to_string())).unwrap();
                setting.check(program, expected)
            };
            let Err(failure) = check(&program, &expected) else {
                continue;
            };
            report(seed, &setting, &program, &failure);
            // Shrinking takes dozens of compilations, so it is left for the repetition.
            if seeds.len() == 1 && !matches!(failure, Failure::Fault(_)) {
                report_shrunk(seed, &program, check);
            }
            assert!(
                !matches!(failure, Failure::Fault(_)),
                "no seed can run after a fault"
            );
            failed.push(seed);
            break;
        }
        if done.is_multiple_of(100) || done == seeds.len() {
            println!("up to seed {seed}: {} of {done} failed", failed.len());
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

/// Both levels on two GPUs, if there are as many.
fn settings(gpus: &[Gpu], seed: u64) -> impl Iterator<Item = Setting<'_>> {
    let mut random = Random::named(&format!("GPUs for {seed}"));
    let mut chosen: Vec<_> = gpus.iter().collect();
    chosen.sort_by_cached_key(|_| random.word());
    let both = |gpu| LEVELS.map(|level| Setting { gpu, level });
    chosen.into_iter().take(2).flat_map(both)
}

fn report(seed: u64, setting: &Setting, program: &Program, failure: &Failure) {
    println!("seed {seed} on {setting}: {failure}");
    println!("    kernel: {}", save(&seed.to_string(), program).display());
    println!("    repeat: {SEEDS}={seed} cargo test --workspace --test differential");
}

fn report_shrunk(
    seed: u64,
    program: &Program,
    check: impl Fn(&Program, &[u8]) -> Result<(), Failure>,
) {
    let check = |program: &Program| check(program, &evaluate(program));
    let shrunk = shrink::shrink(program.clone(), |program| check(program).is_err());
    let path = save(&format!("{seed}-shrunk"), &shrunk);
    if let Err(failure) = check(&shrunk) {
        println!("    shrunk: {}, where {failure}", path.display());
    }
}

/// Is told each run's name and kernel, and ends the process if the next is overdue.
fn watchdog() -> Sender<(String, String)> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut last = (String::new(), String::new());
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(message) => last = message,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    let (run, path) = (last.0, save("endless", &last.1));
                    // The harness would capture `eprintln`, and never show it.
                    let _ = writeln!(
                        io::stderr(),
                        "{run}: it does not end\n    kernel: {}",
                        path.display()
                    );
                    process::abort();
                }
            }
        }
    });
    sender
}

#[test]
#[ignore = "needs ptxas: run `cargo xtask compat differential`"]
fn ptxas_accepts_random_kernels() {
    let ptxas = env::var_os("PTXAS").expect("PTXAS has the path of ptxas");
    let catalogue = Catalogue::new();
    for seed in seeds() {
        let path = save("for-ptxas", &generate(&catalogue, seed));
        let mut command = Command::new(&ptxas);
        command.args(["-O0", "-arch=sm_90"]).arg(&path);
        let output = command.arg("-o").arg(path.with_extension("cubin")).output();
        let output = output.expect("ptxas starts");
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "seed {seed}: {log}");
    }
}
