//! Runs the compiler's black-box tests on the software GPU's other processors.

use anyhow::Result;

use crate::process::{Run, announce, list_tests};
use crate::workspace::cargo;

/// The default processor has waves of 32 lanes, and this one has waves of 64.
const WIDE: &str = "gfx942";
/// One for each other family that executes, and one with RDNA 3.5's scalar floats.
const SAMPLED: [&str; 5] = ["gfx90a", "gfx1010", "gfx1030", "gfx1151", "gfx1201"];

/// Each suite, and how many of its tests a sample has.
const SUITES: [(&str, usize); 4] = [
    ("ptx", 16),
    ("instructions", 3),
    ("warps", 1),
    ("matrix", 1),
];
const SEED: u64 = 80;

/// All tests on [`WIDE`], and a sample of its own on each other processor.
pub fn run() -> Result<()> {
    announce(format!("Fault reports and the sanitizer on {WIDE}"));
    let mut diagnosis = cargo(&["test", "--workspace", "--test", "driver", "diagnosis"]);
    diagnosis.env("ZLUDA_SIM_DEVICES", WIDE).run()?;

    let mut random = fastrand::Rng::with_seed(SEED);
    for (suite, count) in SUITES {
        let harness = ["test", "--workspace", "--test", suite, "--"];
        announce(format!("`{suite}` on {WIDE}"));
        cargo(&harness).env("ZLUDA_SIM_DEVICES", WIDE).run()?;

        let mut tests = list_tests(&mut cargo(&harness))?;
        random.shuffle(&mut tests);
        let mut turns = tests.iter().cycle();
        for processor in SAMPLED {
            announce(format!("A sample of `{suite}` on {processor}"));
            let mut sample = cargo(&harness);
            // The harness of `ptx` takes only one name to run, but any number to skip.
            let chosen = Vec::from_iter(turns.by_ref().take(count));
            let others = tests.iter().filter(|test| !chosen.contains(test));
            sample.arg("--exact");
            sample.args(others.flat_map(|test| ["--skip", test]));
            sample.env("ZLUDA_SIM_DEVICES", processor).run()?;
        }
    }
    Ok(())
}
