//! Large modules, whose bodies are read only when a kernel reaches them.

use llvm_zluda::{OptLevel, Target};
use tempfile::TempDir;
use zluda_images::with_ptx;
use zluda_jit::{
    Checking, Emit, Error, ErrorKind, Image, LoadOptions, Module, Request, cache::Cache,
    image::find_images,
};

use crate::{
    assert_says,
    host_files::{array, build},
    linker_with, unit,
};

/// Adds no line before the end of `body`.
fn large(body: &str) -> String {
    format!("{body}\n//{}", "x".repeat(Checking::ALWAYS_WHOLE_BYTES))
}

fn load_image(image: &Image, checking: Checking, cache: Option<&Cache>) -> Result<Module, Error> {
    let name = "m.ptx";
    Module::load_with(
        image,
        LoadOptions {
            name,
            checking,
            cache,
        },
    )
}

fn load(body: &str, checking: Checking) -> Result<Module, Error> {
    load_image(&Image::from_bytes(unit(body).as_bytes()), checking, None)
}

fn target() -> &'static Target {
    Target::find("gfx1100").unwrap()
}

/// Asserts that the outline gives what the whole module gives: declarations, code and errors.
#[track_caller]
fn assert_same_both_ways(image: &Image) {
    assert!(
        load_image(image, Checking::AsUsed, None)
            .unwrap()
            .is_outlined()
    );
    let [outline, whole] = [Checking::AsUsed, Checking::Whole].map(|checking| {
        let module = load_image(image, checking, None).unwrap();
        let addresses: Vec<_> = (1..=module.variables().len() as u64)
            .map(|it| it << 20)
            .collect();
        let variables = module.variables().iter();
        let variables = variables.map(|it| (&it.name, it.initial_runs(|index| addresses[index])));
        let declared = format!("{:?} {:?}", module.kernels(), Vec::from_iter(variables));
        let code = |kernel| module.compile(kernel, target())?.link(&addresses, Some(64));
        (
            declared,
            Vec::from_iter((0..module.kernels().len()).map(code)),
        )
    });
    assert_eq!(outline.0, whole.0);
    assert!(whole.1.iter().any(Result::is_ok));
    for (index, (outline, whole)) in outline.1.iter().zip(&whole.1).enumerate() {
        assert_eq!(outline.as_ref().err(), whole.as_ref().err());
        assert!(outline == whole, "kernel {index} differs");
    }
}

const FAULTY: &str = "\
.entry fine() { ret; }
.entry malformed() { ret ret; }
.func helper() { bra NOWHERE; }
.entry caller() { call helper; }
.entry too_early() { st.u32 [late], 1; }
.global .u32 late;";

#[test]
fn an_invalid_body_fails_only_the_kernels_that_reach_it() {
    let module = load(&large(FAULTY), Checking::AsUsed).unwrap();
    module.compile(0, target()).unwrap();
    for (kernel, expected) in [
        (1, ["m.ptx:5:", "expected"]),
        (2, ["m.ptx:6:22", "`NOWHERE` is not declared"]),
        (3, ["m.ptx:8:", "`late` is not declared"]),
    ] {
        let error = module.compile(kernel, target()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidPtx);
        assert_says(&error, &expected);
    }
}

#[test]
fn a_small_module_and_one_that_asks_for_it_are_checked_whole() {
    assert_says(&load(FAULTY, Checking::AsUsed).unwrap_err(), &["m.ptx:5:"]);
    assert_says(
        &load(&large(FAULTY), Checking::Whole).unwrap_err(),
        &["m.ptx:5:"],
    );
}

#[test]
fn what_is_invalid_outside_the_bodies_fails_the_load() {
    for body in [
        ".entry k(.param) {}",
        ".entry k() {} .entry k() {}",
        ".entry k() { {}",
    ] {
        let [outline, whole] = [Checking::AsUsed, Checking::Whole].map(|it| load(&large(body), it));
        assert_eq!(outline.unwrap_err(), whole.unwrap_err());
    }
}

#[test]
fn the_cache_remembers_that_a_module_is_valid_and_never_that_it_is_not() {
    let folder = TempDir::new().unwrap();
    let cache = Cache::new(folder.path(), 1 << 20);
    let load = |body, checking| {
        let text = unit(&large(body));
        load_image(&Image::from_bytes(text.as_bytes()), checking, Some(&cache))
    };
    load(FAULTY, Checking::AsUsed).unwrap();
    for _ in 0..2 {
        load(FAULTY, Checking::Whole).unwrap_err();
    }
    let is_outlined = || {
        load(".entry k() {}", Checking::Whole)
            .unwrap()
            .is_outlined()
    };
    assert_eq!([is_outlined(), is_outlined()], [false, true]);
}

#[test]
fn variables_aliases_and_function_pointers_mean_the_same() {
    let body = large(
        ".extern .func missing();
         .global .u32 first;
         .entry shares() { .shared .u32 s; st.volatile.shared.u32 [s], 1; st.u32 [first], 2; }
         .func counts() { .global .u32 inner = 7; red.add.u32 [inner], 1; }
         .func other(); .alias other, counts;
         .func stores() { st.u32 [first], 3; }
         .global .u64 table[] = {counts}; .global .u64 slot;
         .entry calls() { call other; call stores; st.u64 [slot], 4; }
         .entry takes() { .reg .u64 p; mov.u64 p, stores; st.u64 [slot], p; }
         .entry jumps() { .reg .u64 p; ld.u64 p, [slot]; call p, table; }
         .entry lacks() { call missing; }",
    );
    assert_same_both_ways(&Image::from_bytes(unit(&body).as_bytes()));
}

#[test]
fn linked_units_keep_their_own_names_and_lines() {
    let linker = linker_with(&[
        ".global .u32 own; .weak .func shared() { st.u32 [own], 1; }
         .extern .func there(); .extern .global .u32 common;
         .entry a() { call shared; call there; st.u32 [common], 2; }",
        &large(
            ".global .u32 own; .visible .global .u32 common;
             .visible .func shared() { st.u32 [own], 3; } .visible .func there() { call shared; }
             .entry b() { call there; }
             .entry c() { wgmma.fence.sync.aligned; }",
        ),
    ]);
    assert_same_both_ways(&Image::from_bytes(&linker.complete().unwrap().image));
}

#[test]
fn an_unused_declaration_need_not_agree_with_its_definition() {
    let bodies = [
        ".extern .func f(.param .u32 a); .entry k() {}",
        &large(".visible .func f() {}"),
    ];
    let containers = bodies.map(|body| with_ptx(&unit(body))).concat();
    let object = build(
        &array("units", "__nv_relfatbin", &containers),
        &["cc -c in.c -o out"],
    );
    let module = load_image(
        &find_images(&object).unwrap()[0].image,
        Checking::AsUsed,
        None,
    );
    module.unwrap().compile(0, target()).unwrap();
}

#[test]
fn several_kernels_share_a_body_that_is_read_once() {
    let body = large(".func f() { trap; } .entry a() { call f; } .entry b() { call f; }");
    let request = Request {
        kernels: &[0, 1],
        target: target(),
        level: OptLevel::Full,
        emit: Emit::Ir { after: None },
    };
    let [outline, whole] = [Checking::AsUsed, Checking::Whole].map(|checking| {
        load(&body, checking)
            .unwrap()
            .compile_offline(&request)
            .unwrap()
    });
    assert_eq!(String::from_utf8(outline), String::from_utf8(whole));
}
