//! `zluda compile`.

use std::{
    fs::{self, File},
    path::Path,
};

use llvm_zluda::LLVM_BIN_DIR;

use crate::workplace::{GOOD, MIXED, Outcome, Workplace, ZLUDA, assert_says};

#[test]
fn a_code_object_has_every_kernel_and_the_variables() {
    let place = Workplace::new();
    place
        .zluda("compile good.ptx --target gfx1100 -o out")
        .succeeded();

    let readelf = Path::new(LLVM_BIN_DIR).join("llvm-readelf");
    let report = Outcome::of(&mut place.command(readelf, "-h --dyn-syms out")).succeeded();
    assert_says(&report, &["AMDGPU - HSA", "DYN", "gfx1100"]);
    assert!(report.contains("look_up.kd") && report.contains("store_sum.kd"));

    let primes = [2, 0, 0x11, 0x11, 3, 0, 0x11, 0x11, 5, 0, 0x11, 0x11];
    let file = fs::read(place.path("out")).unwrap();
    assert!(file.windows(primes.len()).any(|window| window == primes));
}

#[test]
fn text_goes_to_standard_output_or_a_file() {
    let place = Workplace::new();
    let forms: [(&str, &[&str]); 3] = [
        ("asm", &["store_sum:", "0x4d2", "s_endpgm"]),
        ("llvm", &["amdgpu_kernel void @store_sum", "store i32 1234"]),
        ("ir", &["store_sum", "add.u32"]),
    ];
    for (form, expected) in forms {
        let command = format!("compile good.ptx --emit {form}");
        let text = place.zluda(&command).succeeded();
        assert_says(&text, expected);
        assert_eq!(place.zluda(&format!("{command} -o out")).succeeded(), "");
        assert_eq!(fs::read_to_string(place.path("out")).unwrap(), text);
    }
}

#[test]
fn a_dash_stands_for_a_standard_stream() {
    let place = Workplace::new();
    let mut command = place.command(ZLUDA, "compile - -o -");
    command.stdin(File::open(place.path("good.fatbin")).unwrap());
    assert!(Outcome::of(&mut command).succeeded().starts_with("\x7fELF"));
}

#[test]
fn level_zero_optimises_nothing() {
    let place = Workplace::new();
    let jumps_to_return = |level| {
        let command = format!("compile good.ptx --emit llvm {level}");
        place.zluda(&command).succeeded().contains("br label")
    };
    assert!(jumps_to_return("-O0") && !jumps_to_return("-O3"));
    place.zluda("compile good.ptx -O0 -o out").succeeded();
}

#[test]
fn the_ir_can_be_seen_after_each_pass() {
    let place = Workplace::new();
    let after = |pass| place.zluda(&format!("compile mixed.ptx --after {pass}"));
    // The kernel that cannot be compiled is still there until a pass refuses it.
    assert_says(&after("remove_dead_blocks").succeeded(), &["needs_hopper"]);
    after("refuse_unsupported").ended_with(1);
    assert_says(&after("typo").ended_with(2).stderr, &["remove_dead_blocks"]);
}

#[test]
fn kernels_are_chosen_by_name() {
    let place = Workplace::new();
    place.build_program(&[MIXED, GOOD]);
    let kernels = |arguments: &str| {
        let assembly = place
            .zluda(&format!("compile --emit asm {arguments}"))
            .succeeded();
        let names = assembly
            .lines()
            .filter_map(|line| line.trim().strip_prefix(".amdhsa_kernel "));
        names.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(kernels("mixed.ptx --kernel fine"), "fine");
    assert_eq!(
        kernels("program --kernel store_sum --kernel store_sum"),
        "store_sum"
    );
    assert_eq!(
        kernels("program --kernel store_sum --kernel look_up"),
        "look_up store_sum"
    );
}

#[test]
fn a_failure_says_why_and_writes_nothing() {
    let place = Workplace::new();
    place.build_program(&[MIXED, GOOD]);
    place.write("empty.ptx", "");
    let cases: [(&str, &[&str]); 12] = [
        ("absent.ptx -o out", &["cannot read absent.ptx"]),
        ("empty.ptx -o out", &[".version"]),
        ("malformed.ptx -o out", &["malformed.ptx:5", "^"]),
        ("mixed.ptx -o out", &["mixed.ptx:7", "wgmma"]),
        (
            "mixed.ptx --kernel too_much_shared -o out",
            &["70000", "65536"],
        ),
        ("no_ptx.fatbin -o out", &["no PTX", "sm_80", "Rebuild"]),
        (
            "good.ptx --kernel absent -o out",
            &["`absent`", "zluda check"],
        ),
        ("program -o out", &["2 modules", "--kernel"]),
        ("good.ptx", &["-o", "--emit"]),
        ("good.ptx -o absent/out", &["cannot write absent/out"]),
        ("good.ptx -o ./good.ptx", &["overwrite the input"]),
        (
            "good.ptx --emit asm --after remove_dead_blocks",
            &["--emit ir"],
        ),
    ];
    for (arguments, expected) in cases {
        let outcome = place.zluda(&format!("compile {arguments}")).ended_with(1);
        assert_says(&outcome.stderr, expected);
        assert!(outcome.stdout.is_empty() && !place.path("out").exists());
    }
}

#[test]
fn an_unknown_target_is_answered_with_the_known_ones() {
    let outcome = Workplace::new().zluda("compile good.ptx -o out --target sm_80");
    assert_says(&outcome.ended_with(2).stderr, &["`sm_80`", "gfx1100"]);
}

#[test]
fn the_zeros_of_an_initializer_are_written_out_up_to_a_limit() {
    let place = Workplace::new();
    for (name, row) in [("small.ptx", 1000), ("large.ptx", 1 << 27)] {
        let text = format!(
            ".version 8.0 .target sm_80 .address_size 64
            .global .u8 v[3][{row}] = {{{{7}}, {{8, 9}}}}; .entry k() {{ st.u8 [v], 0; }}"
        );
        place.write(name, text);
    }
    place.zluda("compile small.ptx -o out").succeeded();
    let mut contents = [0; 3000];
    (contents[0], contents[1000], contents[1001]) = (7, 8, 9);
    let object = fs::read(place.path("out")).unwrap();
    assert!(object.array_windows().any(|it| *it == contents));

    let outcome = place.zluda("compile large.ptx -o out").ended_with(1);
    assert_says(&outcome.stderr, &["limit of 256 MiB", "large.ptx:2:"]);
}
