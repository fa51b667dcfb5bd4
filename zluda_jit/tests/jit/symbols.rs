//! Which definition a name comes to mean. Unless a test says otherwise, `nvlink` 13.4 accepts and
//! refuses the same units.

use llvm_zluda::{OptLevel, Target};
use zluda_jit::{Emit, ErrorKind, Module, Request};

use crate::{assert_says, link};

/// The size and leading bytes of each variable, by name.
fn variables(module: &Module) -> Vec<(&str, u64, &[u8])> {
    let variables = module.variables().iter();
    variables
        .map(|it| {
            (
                &*it.name,
                it.size,
                it.bytes.runs().first().map_or(&[][..], |run| &run.bytes),
            )
        })
        .collect()
}

#[track_caller]
fn assert_refused(bodies: &[&str], parts: &[&str]) {
    let error = link(bodies).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidPtx);
    assert_says(&error, parts);
}

#[test]
fn the_strongest_definition_wins_in_any_order() {
    let visible = ".visible .global .u8 x = 1;";
    let weak = ".weak .global .u8 x = 2;";
    let common = ".common .global .u8 x;";
    let external = ".extern .global .u8 x;";
    for (winner, loser, bytes) in [
        (visible, weak, &[1][..]),
        (visible, common, &[1]),
        (visible, external, &[1]),
        (weak, external, &[2]),
        (common, external, &[]),
        // `nvlink` crashes. The manual takes a weak symbol only for want of any other.
        (common, weak, &[]),
    ] {
        for bodies in [[winner, loser], [loser, winner]] {
            let module = link(&bodies).unwrap();
            assert_eq!(variables(&module), [("x", 1, bytes)], "{bodies:?}");
        }
    }
}

#[test]
fn weak_definitions_become_one() {
    let body = ".weak .global .u8 x = 2; .weak .func f() { ret; } .weak .entry k() { call f; }";
    let module = link(&[body, body, body]).unwrap();
    assert_eq!(variables(&module), [("x", 1, &[2][..])]);
    assert_eq!(module.kernels().len(), 1);
}

#[test]
fn a_common_variable_is_as_large_and_as_aligned_as_any_unit_says() {
    let module = link(&[
        ".common .global .align 64 .u8 x[3];",
        ".common .global .u32 x[5];",
        ".common .global .u64 x;",
    ])
    .unwrap();
    assert_eq!(variables(&module), [("x", 20, &[][..])]);
    assert_eq!(module.variables()[0].align, 64);
}

#[test]
fn only_the_largest_common_variable_may_be_initialised() {
    let [small, large] = [".common .global .u8 x", ".common .global .u16 x"];
    let module = link(&[&format!("{small};"), &format!("{large} = 7;")]).unwrap();
    assert_eq!(variables(&module), [("x", 2, &[7, 0][..])]);
    let too_small = [&*format!("{small} = 7;"), &format!("{large};")];
    assert_refused(&too_small, &["`x`", "2 bytes in 2.ptx", "1 bytes in 1.ptx"]);
}

#[test]
fn a_duplicate_is_named_with_both_units() {
    for body in [
        ".visible .global .u32 x;",
        ".visible .const .u32 x = 1;",
        ".visible .shared .u32 x;",
        ".common .global .u32 x = 1;",
        ".visible .func x() { ret; }",
        ".visible .entry x() { ret; }",
    ] {
        let parts = ["`x` is defined in both 1.ptx and 3.ptx", "3.ptx:5:"];
        assert_refused(&[body, "", &format!("\n{body}")], &parts);
    }
}

#[test]
fn declarations_must_agree() {
    let word = ".visible .global .u32 x;";
    let calls = ".extern .func x(.param .b32 a); .entry k() { call x, (1); }";
    for bodies in [
        [".extern .global .u64 x;", word],
        [".extern .const .u32 x;", word],
        [".extern .shared .u32 x;", word],
        [".extern .global .attribute(.managed) .u32 x;", word],
        [".weak .global .u64 x;", word],
        [".common .global .u64 x;", word],
        [".extern .global .u32 x;", ".visible .func x() { ret; }"],
        [".extern .global .texref x;", ".visible .global .surfref x;"],
        [calls, word],
        [calls, ".visible .func x(.param .b64 a) { ret; }"],
        [
            calls,
            ".visible .func (.param .b32 r) x(.param .b32 a) { ret; }",
        ],
        [calls, ".visible .entry x(.param .b32 a) { ret; }"],
    ] {
        assert_refused(
            &bodies,
            &["`x` is a", " in 1.ptx, but ", " in 2.ptx", "1.ptx:4:"],
        );
    }
}

#[test]
fn declarations_need_not_be_the_same() {
    let array = ".visible .global .u32 x[4];";
    for bodies in [
        [".extern .global .u32 x[];", array],
        [".extern .global .f64 x[2];", array],
        [
            ".extern .func x(.param .b32 a);",
            ".visible .func x() { ret; }",
        ],
        [".extern .shared .u32 x[];", ".visible .shared .u32 x[4];"],
    ] {
        link(&bodies).unwrap();
    }
}

#[test]
fn every_undefined_symbol_is_named_in_the_unit_that_needs_it() {
    let bodies = [
        ".func f() { ret; } .global .u32 x; .shared .u32 s;",
        ".extern .func f();\n.entry k() { call f; }",
        "\n\n.extern .global .u32 x;\n.extern .shared .u32 s;",
    ];
    let [f, x, s] = ["f", "x", "s"].map(|name| format!("`{name}` is undefined"));
    assert_refused(&bodies, &[&f, "2.ptx:4:", &x, "3.ptx:6:", &s, "3.ptx:7:"]);
}

#[test]
fn a_function_that_no_kernel_reaches_may_call_an_undefined_one() {
    link(&[".extern .func f(); .visible .func g() { call f; }", ""]).unwrap();
}

#[test]
fn what_only_nvidias_driver_has_fails_only_the_kernels_that_reach_it() {
    let module = link(&[
        ".extern .func runtime(); .entry nested() { call runtime; } .entry plain() { ret; }",
        ".extern .func cnpGetDevice();\n.visible .func runtime() { call cnpGetDevice; }",
    ])
    .unwrap();
    let target = Target::find("gfx1100").unwrap();
    let error = module.compile(0, target).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_says(&error, &["`cnpGetDevice`", "2.ptx:5:"]);
    module.compile(1, target).unwrap();
}

#[test]
fn internal_names_stay_apart_and_give_way_to_visible_ones() {
    let internal = |value| format!(".global .u8 x = {value}; .entry k() {{ st.u8 [x], 0; }}");
    let module = link(&[
        ".func k() { ret; } .entry other() { call k; }",
        &internal(1),
        ".visible .global .u8 x = 2;",
        &internal(3),
    ])
    .unwrap();
    let expected = [("x.2", 1, &[1][..]), ("x", 1, &[2]), ("x.3", 1, &[3])];
    assert_eq!(variables(&module), expected);

    let assembly = module.compile_offline(&Request {
        kernels: &[0, 1, 2],
        target: Target::find("gfx1100").unwrap(),
        level: OptLevel::None,
        emit: Emit::Assembly,
    });
    let assembly = String::from_utf8(assembly.unwrap()).unwrap();
    assert_says(&assembly, &[".amdhsa_kernel k\n", ".amdhsa_kernel k.2\n"]);
}

#[test]
fn an_alias_is_a_definition() {
    let module = link(&[
        ".extern .func g(); .entry k() { call g; }",
        ".visible .func f() { ret; } .visible .func g(); .alias g, f;",
    ]);
    let target = Target::find("gfx1100").unwrap();
    module.unwrap().compile(0, target).unwrap();
}
