//! `zluda selftest`.

use std::fs;

use crate::{
    info::whole_installation as installed,
    workplace::{Outcome, Workplace, assert_says},
};

fn selftest(place: &Workplace, devices: &str, arguments: &str) -> Outcome {
    let mut command = place.command(place.path("bin/zluda"), &format!("selftest {arguments}"));
    let variables = [
        ("CUDA_CACHE_DISABLE", "1"),
        ("ZLUDA_DEVICE", "sim"),
        ("ZLUDA_SIM_DEVICES", devices),
    ];
    Outcome::of(command.env_clear().envs(variables))
}

fn case(expected: u32, body: &str) -> String {
    format!(
        "//! launch k\n//! out u32: {expected}\n.version 8.8\n.target sm_80\n.address_size 64
        .entry k(.param .u64 out) {{ .reg .b64 to; ld.param.u64 to, [out]; {body} }}"
    )
}

#[test]
fn runs_the_built_in_cases_on_each_device() {
    let place = installed();
    let shown = selftest(&place, "gfx1030,gfx942", "--only saxpy").succeeded();
    let report = fs::read_to_string(place.path("zluda-selftest.txt")).unwrap();
    assert_eq!(
        shown,
        format!("{report}The report is in zluda-selftest.txt.\n")
    );
    let results = ["basics/saxpy  ok", "1 of 1 cases passed"];
    assert_says(
        &report,
        &[
            env!("CARGO_PKG_VERSION"),
            "On device 0",
            "gfx1030",
            results[0],
            results[1],
        ],
    );
    assert_says(&report, &["On device 1", "gfx942", results[0], results[1]]);
}

#[test]
fn goes_on_after_each_kind_of_failure() {
    let place = installed();
    place.write("wrong", case(7, "st.u32 [to], 8;"));
    place.write("fault", case(7, "st.u32 [to+4096], 7;"));
    place.write("blank", "");
    place.write("right", case(7, "st.u32 [to], 7;"));
    selftest(&place, "gfx1100", "wrong fault blank right -o report").ended_with(1);
    assert_says(
        &fs::read_to_string(place.path("report")).unwrap(),
        &[
            "wrong  FAILED",
            "line 1: argument 0: 1 wrong: [0] is 8",
            "fault  FAILED",
            "CUDA_ERROR_ILLEGAL_ADDRESS",
            "blank  FAILED",
            "the case checks nothing",
            "right  ok",
            "1 of 4 cases passed",
        ],
    );
}

#[test]
fn refuses_a_number_or_a_run_that_is_too_large() {
    let place = installed();
    for word in [
        "256",
        "0x100",
        "-129",
        "0*9999999999999999999",
        "0..9*999999",
    ] {
        place.write("case", format!("//! launch k\n//! in u8: {word}"));
        let outcome = selftest(&place, "gfx1100", "case").ended_with(1);
        assert_says(&outcome.stdout, &[&format!("cannot read `{word}`")]);
    }
}

#[test]
fn refuses_a_fourth_dimension() {
    let place = installed();
    place.write("case", "//! launch k grid 1,2,3,4");
    let outcome = selftest(&place, "gfx1100", "case").ended_with(1);
    assert_says(&outcome.stdout, &["`1,2,3,4` has too many sizes"]);
}

#[test]
fn ends_a_case_that_hangs() {
    let place = installed();
    place.write(
        "hang",
        case(7, "AGAIN: st.volatile.u32 [to], 7; bra AGAIN;"),
    );
    let outcome = selftest(&place, "gfx1100", "hang --timeout 1").ended_with(1);
    assert_says(&outcome.stdout, &["hang  FAILED", "did not end within 1 s"]);
}

#[test]
fn says_why_it_cannot_test() {
    let place = installed();
    for (devices, arguments, reason) in [
        ("gfx1100", "--only nothing", "no case has `nothing`"),
        ("gfx1100", "absent", "cannot read absent"),
        ("gfx1100", "-o absent/report", "cannot write absent/report"),
        ("gfx1100", "--device 1", "there is no device 1"),
        ("gfx803", "", "`gfx803` is not a supported GPU"),
    ] {
        let outcome = selftest(&place, devices, arguments).ended_with(1);
        assert_says(&outcome.stderr, &[reason]);
    }
    let report = fs::read_to_string(place.path("zluda-selftest.txt")).unwrap();
    assert_says(&report, &["The test stopped"]);
}
