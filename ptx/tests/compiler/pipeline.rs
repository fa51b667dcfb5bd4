//! Pins the passes of each optimisation level, so that no change of order goes unnoticed.

use llvm_zluda::OptLevel;
use ptx::passes::{PROGRAM_REGISTRY, Pipeline};

fn names(level: OptLevel) -> Vec<&'static str> {
    let pipeline = Pipeline::new(level);
    pipeline.passes().iter().map(|pass| pass.name).collect()
}

#[test]
fn whole_program() {
    let names: Vec<_> = PROGRAM_REGISTRY.iter().map(|pass| pass.name).collect();
    assert_eq!(names, ["link", "resolve_function_pointers"]);
}

#[test]
fn probes_come_only_when_asked_for() {
    let pipeline = Pipeline::with_probes(OptLevel::Full);
    let mut with_probes: Vec<_> = pipeline.passes().iter().map(|pass| pass.name).collect();
    let place = with_probes.iter().position(|&it| it == "ensure_progress");
    assert_eq!(with_probes.remove(place.unwrap() + 1), "insert_probes");
    let concealing = [
        "keep_matrices_resident",
        "promote_small_frames",
        "use_native_atomics",
    ];
    let mut others = names(OptLevel::Full);
    others.retain(|name| !concealing.contains(name));
    assert_eq!(with_probes, others);
}

#[test]
fn unoptimised() {
    let expected = [
        "remove_dead_blocks",
        "remove_unreachable",
        "define_system_calls",
        "refuse_unsupported",
        "guard_recursion",
        "release_waiters",
        "expand_constant_window",
        "pass_grid_workspace",
        "expand_flushes",
        "size_variadic_params",
        "pass_params_in_registers",
        "pass_stack_pointer",
        "propagate_exits",
        "simplify_barriers",
        "choose_warp_layout",
        "ensure_progress",
        "expand_barriers",
    ];
    assert_eq!(names(OptLevel::None), expected);
}

#[test]
fn optimised() {
    let expected = [
        "remove_dead_blocks",
        "remove_unreachable",
        "define_system_calls",
        "refuse_unsupported",
        "guard_recursion",
        "release_waiters",
        "expand_constant_window",
        "pass_grid_workspace",
        "choose_float_mode",
        "expand_flushes",
        "size_variadic_params",
        "pass_params_in_registers",
        "pass_stack_pointer",
        "propagate_exits",
        "simplify_barriers",
        "fold_selectors",
        "keep_matrices_resident",
        "choose_warp_layout",
        "ensure_progress",
        "expand_barriers",
        "split_registers",
        "promote_small_frames",
        "use_native_atomics",
        "recover_pointers",
        "remove_dead_code",
        "find_quiet_barriers",
    ];
    assert_eq!(names(OptLevel::Full), expected);
}
