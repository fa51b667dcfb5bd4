//! `zluda check` and `zluda compile` with several units.

use crate::workplace::{Workplace, assert_says};

fn with_units() -> Workplace {
    let place = Workplace::new();
    let header = ".version 8.0\n.target sm_80\n.address_size 64\n";
    let caller = ".extern .func f();\n.visible .entry k() { call f; }";
    let callee = ".global .u32 x; .visible .func f() { st.u32 [x], 0x1234567; }";
    place.write("caller.ptx", format!("{header}{caller}"));
    place.write("callee.ptx", format!("{header}{callee}"));
    place
}

#[test]
fn check_links_only_when_asked() {
    let place = with_units();
    let apart = place.zluda("check caller.ptx callee.ptx").ended_with(1);
    assert_says(
        &apart.stdout,
        &["FAILED  k", "`f` is undefined", "caller.ptx:5"],
    );
    assert_eq!(
        place
            .zluda("check --link caller.ptx callee.ptx")
            .succeeded(),
        "caller.ptx + callee.ptx\n  ok      k\n1 of 1 kernels compile for gfx1100\n"
    );
}

#[test]
fn compile_links_its_inputs() {
    let assembly = with_units().zluda("compile caller.ptx callee.ptx --emit asm");
    assert_says(&assembly.succeeded(), &["k:", "0x1234567"]);
}

#[test]
fn the_linkers_output_is_an_input() {
    let place = with_units();
    place
        .zluda("compile caller.ptx callee.ptx --emit linked -o both")
        .succeeded();
    assert_says(&place.zluda("check both").succeeded(), &["ok      k"]);
    let again = place.zluda("compile both callee.ptx -o out").ended_with(1);
    assert_says(&again.stderr, &["`f` is defined in both"]);
}

#[test]
fn no_input_is_overwritten() {
    let outcome = with_units().zluda("compile caller.ptx callee.ptx -o callee.ptx");
    assert_says(&outcome.ended_with(1).stderr, &["overwrite"]);
}

#[test]
fn a_link_without_cuda_code_fails() {
    let place = Workplace::new();
    place.write("empty.a", "!<arch>\n");
    let outcome = place.zluda("check --link empty.a").ended_with(1);
    assert_says(&outcome.stdout, &["no CUDA code"]);
}
