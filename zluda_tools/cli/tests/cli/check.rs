//! `zluda check`.

use std::fs;

use crate::workplace::{CUBIN_ENTRY, GOOD, MIXED, Workplace, assert_says, container};

#[test]
fn succeeds_when_every_kernel_compiles() {
    let expected = "\
good.ptx
  ok      look_up
  ok      store_sum
good.fatbin
  ok      look_up
  ok      store_sum
4 of 4 kernels compile for gfx1100
";
    assert_eq!(
        Workplace::new()
            .zluda("check good.ptx good.fatbin")
            .succeeded(),
        expected
    );
}

#[test]
fn each_kernel_fails_by_itself_with_its_reason() {
    let report = Workplace::new()
        .zluda("check mixed.ptx")
        .ended_with(1)
        .stdout;
    assert_says(
        &report,
        &["FAILED  needs_hopper", "mixed.ptx:7", "wgmma", "FAILED"],
    );
    assert_says(
        &report,
        &[
            "FAILED  too_much_shared",
            "70000",
            "ok      fine",
            "1 of 3 kernels",
        ],
    );
}

#[test]
fn looks_at_every_module_of_a_program() {
    let place = Workplace::new();
    place.build_program(&[GOOD, MIXED]);
    let report = place.zluda("check program").ended_with(1).stdout;
    assert_says(
        &report,
        &["program, module 1", "ok      look_up", "program, module 2"],
    );
    assert_says(&report, &["<ptx of program, module 2>:7", "3 of 5 kernels"]);
}

#[test]
fn a_file_that_does_not_load_is_a_failure_and_stops_nothing() {
    let place = Workplace::new();
    place.build_program(&[]);
    fs::create_dir(place.path("empty")).unwrap();
    place.write(
        "cut.fatbin",
        &fs::read(place.path("good.fatbin")).unwrap()[..100],
    );
    place.write("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    let cases = [
        ("absent", "cannot read absent"),
        ("empty", "empty holds no CUDA code"),
        ("malformed.ptx", "malformed.ptx:5"),
        ("no_ptx.fatbin", "Rebuild"),
        ("cut.fatbin", "malformed fat binary"),
        ("picture.png", "picture.png:1"),
        ("program", "holds no CUDA code"),
    ];
    for (file, reason) in cases {
        let report = place
            .zluda(&format!("check {file} good.ptx"))
            .ended_with(1)
            .stdout;
        let summary = "2 of 2 kernels compile for gfx1100; 1 module does not load";
        assert_says(&report, &[file, "FAILED  to load", reason, summary]);
    }
}

#[test]
fn the_front_end_finds_what_is_unsupported_but_not_what_is_too_large() {
    let report = Workplace::new()
        .zluda("check --front-end mixed.ptx")
        .ended_with(1)
        .stdout;
    let summary = "2 of 3 kernels pass the front end";
    assert_says(
        &report,
        &["FAILED  needs_hopper", "ok      too_much_shared", summary],
    );
}

#[test]
fn looks_only_at_the_kernels_that_are_named() {
    let place = Workplace::new();
    assert_eq!(
        place.zluda("check --kernel fine mixed.ptx").succeeded(),
        "mixed.ptx\n  ok      fine\n1 of 1 kernels compile for gfx1100\n"
    );
    let misspelt = place
        .zluda("check --kernel fine --kernel fien mixed.ptx")
        .ended_with(1);
    assert_says(&misspelt.stderr, &["no module has `fien`"]);
}

#[test]
fn names_the_kernels_that_have_no_ptx() {
    let place = Workplace::new();
    let cubin = place.cubin(&["scan", "reduce"]);
    place.write("bare.cubin", &cubin);
    place.write("bare.fatbin", container(CUBIN_ENTRY, &cubin));
    for file in ["bare.cubin", "bare.fatbin"] {
        let report = place.zluda(&format!("check {file} good.ptx")).ended_with(1);
        let kernels = "\n  no PTX  reduce\n  no PTX  scan\ngood.ptx";
        let summary = "2 of 4 kernels compile for gfx1100; 2 have no PTX; 1 module does not load";
        assert_says(
            &report.stdout,
            &["FAILED  to load", "sm_80", kernels, summary],
        );
    }
}

#[test]
fn needs_a_file() {
    Workplace::new().zluda("check").ended_with(2);
}

#[test]
fn names_the_kernels_that_wide_waves_limit() {
    let place = Workplace::new();
    let kernels = ".entry free() { bar.sync 0; } .entry limited() { bar.sync 1, 64; }
        .entry refused() .reqntid 1024 { bar.sync 1, 64; }";
    let header = ".version 8.0\n.target sm_80\n.address_size 64\n";
    place.write("waits.ptx", format!("{header}{kernels}"));
    for stage in ["", "--front-end"] {
        let narrow = place.zluda(&format!("check waits.ptx {stage}")).succeeded();
        assert!(!narrow.contains("512"), "{narrow}");
        let wide = place.zluda(&format!("check waits.ptx --target gfx90a {stage}"));
        let parts = [
            "free\n  ok      limited",
            "512 threads",
            "FAILED  refused",
            "requires 1024",
        ];
        assert_says(&wide.ended_with(1).stdout, &parts);
    }
}
