//! The time and memory of whole programs with the sanitizer and without.

use std::process::Stdio;

use anyhow::Result;

use super::usage::measure;
use crate::compat::sanitizer::workload;
use crate::dist::{Dist, Profile};
use crate::install::nvidia::CUDA_13;
use crate::process::{Run, announce};

const WORKLOADS: [&str; 4] = ["streaming", "tiled_product", "reduction", "thrust_sort"];
const RUNS: usize = 5;

pub fn run() -> Result<()> {
    let (toolkit, dist) = (CUDA_13.install()?, Dist::build(Profile::default())?);
    let programs = WORKLOADS.map(|name| workload(&toolkit, name));
    announce(format!(
        "The sanitizer, from start to exit: the best of {RUNS}"
    ));
    println!("{:<16}{:>21}{:>21}{:>16}", "", "off", "on", "ratio");
    for (name, program) in WORKLOADS.into_iter().zip(programs) {
        let (program, mut commands) = (program?, [dist.launcher()?, dist.launcher()?]);
        commands[1].arg("--sanitize");
        for command in &mut commands {
            // This also fills the cache of kernels.
            command.arg(&program).env("ZLUDA_DEVICE", "sim").read()?;
            command.stdout(Stdio::null()).stderr(Stdio::null());
        }
        // By turns, so that both meet the same load.
        let mut best = [[f64::INFINITY; 2]; 2];
        for _ in 0..RUNS {
            for (command, best) in commands.iter_mut().zip(&mut best) {
                let usage = measure(command)?;
                *best = [
                    usage.wall_seconds.min(best[0]),
                    usage.megabytes.min(best[1]),
                ];
            }
        }
        let [off, on] = best;
        print!("{name:<16}");
        for [seconds, megabytes] in best {
            print!("{seconds:>10.2} s{megabytes:>6.0} MB");
        }
        println!("{:>8.2}×{:>6.2}×", on[0] / off[0], on[1] / off[1]);
    }
    Ok(())
}
