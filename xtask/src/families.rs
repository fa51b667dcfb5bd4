//! Runs the compiler's black-box tests on the software GPU's other processors.

use anyhow::{Result, ensure};

use crate::process::{Run, announce};
use crate::workspace::cargo;

/// One for each family but the default's, and one with RDNA 3.5's scalar floats.
const PROCESSORS: [&str; 4] = ["gfx1010", "gfx1030", "gfx1151", "gfx1201"];

/// Each suite, and how many of its tests a processor runs.
const SAMPLES: [(&str, usize); 4] = [
    ("ptx", 20),
    ("instructions", 4),
    ("warps", 1),
    ("matrix", 1),
];
const SEED: u64 = 80;

/// Each processor gets a sample of its own.
pub fn run_samples() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(SEED);
    for (suite, count) in SAMPLES {
        let harness = ["test", "--workspace", "--test", suite, "--"];
        let list = cargo(&harness).arg("--list").read()?;
        let mut tests: Vec<_> = list
            .lines()
            .filter_map(|line| line.strip_suffix(": test"))
            .collect();
        ensure!(!tests.is_empty(), "the suite `{suite}` lists no tests");
        random.shuffle(&mut tests);
        let mut tests = tests.into_iter().cycle();
        for processor in PROCESSORS {
            announce(format!("A sample of `{suite}` on {processor}"));
            let mut sample = cargo(&harness);
            sample.arg("--exact").args(tests.by_ref().take(count));
            sample.env("ZLUDA_SIM_DEVICES", processor).run()?;
        }
    }
    Ok(())
}
