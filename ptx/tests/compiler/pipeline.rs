//! Pins the passes of each optimisation level, so that no change of order goes unnoticed.

use llvm_zluda::OptLevel;
use ptx::passes::Pipeline;

fn names(level: OptLevel) -> Vec<&'static str> {
    let pipeline = Pipeline::new(level);
    pipeline.passes().iter().map(|pass| pass.name).collect()
}

#[test]
fn unoptimised() {
    let expected = [
        "remove_dead_blocks",
        "remove_unreachable",
        "refuse_unsupported",
        "expand_barrier_counts",
        "expand_flushes",
        "pass_params_in_registers",
        "propagate_exits",
    ];
    assert_eq!(names(OptLevel::None), expected);
}

#[test]
fn optimised() {
    let expected = [
        "remove_dead_blocks",
        "remove_unreachable",
        "refuse_unsupported",
        "expand_barrier_counts",
        "choose_float_mode",
        "expand_flushes",
        "pass_params_in_registers",
        "propagate_exits",
        "recover_pointers",
        "remove_dead_code",
    ];
    assert_eq!(names(OptLevel::Full), expected);
}
