//! Cases that say what the compiler's output must hold, in the directives of the `filecheck` crate.

use filecheck::{CheckerBuilder, NO_VARIABLES};
use llvm_zluda::{OptLevel, Output, Target};
use ptx::passes::Pipeline;

use crate::support::{after_passes, check_folder, generate};

/// `PASS.ptx` or `PASS.ASPECT.ptx` is about the IR after that pass.
#[test]
fn ir_after_each_pass() {
    check_folder("passes", |stem, case| {
        let pass = stem.split('.').next().unwrap();
        let pipeline = Pipeline::new(OptLevel::Full).for_target(Target::find("gfx1100").unwrap());
        let pipeline = pipeline.through(pass);
        let pipeline = pipeline.ok_or("no pass has this name")?;
        let module = after_passes(case, &pipeline).map_err(|error| error.to_string())?;
        check(case, &module.to_string())
    });
}

#[test]
fn assembly() {
    check_folder("code", |_, case| {
        check(case, &generate(case, Output::Assembly))
    });
}

fn check(case: &str, output: &str) -> Result<(), String> {
    let checker = CheckerBuilder::new().text(case).unwrap().finish();
    assert!(!checker.is_empty(), "a case has no directives");
    let (matches, explanation) = checker.explain(output, NO_VARIABLES).unwrap();
    if matches { Ok(()) } else { Err(explanation) }
}
