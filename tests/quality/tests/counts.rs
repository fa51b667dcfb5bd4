//! Holds every kernel's results and counts against native code, with clang on both sides.

use std::path::Path;

use anyhow::{Context, Result};
use llvm_zluda::Target;
use zluda_quality::{Bench, Case, Report, Toolchain};

#[test]
fn our_code_is_as_good_as_native() -> Result<()> {
    // SAFETY: This is the program's only test, and the harness waits for it.
    let bench = unsafe { Bench::simulated(Target::find("gfx1100")?) }?;
    let toolchain = Toolchain {
        vendors: None,
        output: Path::new(env!("CARGO_TARGET_TMPDIR")).join("quality/clang"),
    };
    let cases = Case::all()?;
    let count = |case: &Case| bench.count(case, &toolchain).context(case.name.clone());
    let report = Report::new(cases.iter().map(count).collect::<Result<_>>()?);
    assert!(cases.len() >= 20 && report.misses().is_empty(), "{report}");

    // Nothing else runs this without an AMD GPU.
    bench.time(&cases[0], &toolchain, 2).map(drop)
}
