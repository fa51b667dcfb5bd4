//! Loading a module, and compiling its kernels one at a time.

use std::{sync::Arc, thread};

use llvm_zluda::Target;
use zluda_images::{PTX, container, entry, with_ptx};
use zluda_jit::{Error, ErrorKind, Image, Module, Param, image::find_images};

use crate::{
    assert_says,
    host_files::{array, build},
    unit,
};

fn load(body: &str) -> Result<Module, Error> {
    Module::load_named(&Image::from_bytes(unit(body).as_bytes()), "m.ptx")
}

fn target() -> &'static Target {
    Target::find("gfx1100").unwrap()
}

/// As a program that was built with `-rdc=true` holds its units.
fn load_separate(containers: &[Vec<u8>]) -> Result<Module, Error> {
    let source = array("units", "__nv_relfatbin", &containers.concat());
    let object = build(&source, &["cc -c in.c -o out"]);
    Module::load(&find_images(&object).unwrap()[0].image)
}

/// As nvcc writes it without `-lineinfo`.
fn nameless(body: &str) -> Vec<u8> {
    let mut entry = entry(PTX, 80, 0, &unit(body));
    entry[32..40].fill(0);
    container(&[entry])
}

#[test]
fn kernels_are_described_without_being_compiled() {
    let module = load(
        ".func helper() { ret; }
         .extern .entry elsewhere();
         .entry k(.param .u8 a, .param .align 16 .b8 b[20], .param .u64 c) .maxntid 8, 4 { ret; }",
    )
    .unwrap();
    let [kernel] = module.kernels() else {
        panic!("{:?}", module.kernels());
    };
    let params = [(0, 1), (16, 20), (40, 8)].map(|(offset, size)| Param { offset, size });
    assert_eq!((&*kernel.name, &*kernel.params), ("k", &params[..]));
    assert_eq!((kernel.param_bytes, kernel.max_threads), (48, Some(32)));
}

#[test]
fn invalid_ptx_fails_the_load_at_its_line() {
    for body in ["\n.entry k() { ret ret; }", "\n.entry k() { bra NOWHERE; }"] {
        let error = load(body).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidPtx);
        assert_says(&error, &["m.ptx:5:"]);
    }
}

#[test]
fn a_kernel_fails_alone_and_only_when_it_is_compiled() {
    let module = load(
        ".extern .func missing();
         .entry undefined() { call missing; }
         .entry too_large() { .shared .b8 s[70000]; st.volatile.shared.u8 [s], 0; }
         .entry fine() { ret; }",
    )
    .unwrap();
    let error = module.compile(0, target()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidPtx);
    assert_says(&error, &["`missing` is undefined", "m.ptx:5:"]);
    assert_says(&module.compile(1, target()).unwrap_err(), &["70000"]);
    assert_eq!(module.compile(2, target()).unwrap().symbol(), c"fine");
    assert_eq!(module.compile(0, target()).unwrap_err(), error);
    assert!(module.compile(3, target()).is_err());
}

#[test]
fn threads_share_one_compilation_of_each_kernel() {
    let module = &load(".entry a() { ret; } .entry b() { ret; }").unwrap();
    let [a, b, a_again, b_again] = thread::scope(|scope| {
        let compile = |kernel| scope.spawn(move || module.compile(kernel, target()).unwrap());
        [0, 1, 0, 1].map(compile).map(|it| it.join().unwrap())
    });
    assert!(Arc::ptr_eq(&a, &a_again) && Arc::ptr_eq(&b, &b_again));
    assert_eq!([a.symbol(), b.symbol()], [c"a", c"b"]);
}

#[test]
fn a_code_object_has_only_its_kernel_and_the_addresses_that_it_uses() {
    let module = load(
        ".global .u32 x; .global .u32 y;
         .entry stores_x() { st.u32 [x], 1; } .entry stores_y() { st.u32 [y], 1; }",
    )
    .unwrap();
    let [x, y] = [0x1111_2222_3330_u64, 0x4444_5555_6660];
    let compiled = module.compile(1, target()).unwrap();
    let object = compiled.link(&[x, y], None).unwrap();
    let holds = |part: &[u8]| object.windows(part.len()).any(|window| window == part);
    assert!(holds(b"stores_y") && holds(&y.to_le_bytes()));
    assert!(!holds(b"stores_x") && !holds(&x.to_le_bytes()));
}

#[test]
fn a_variable_is_left_out_if_its_contents_lead_to_an_undefined_one() {
    let module = load(
        ".extern .global .u32 missing; .global .u64 near = missing; .global .u64 far = near;
         .global .u32 word = 5; .const .u64 pointer = word + 2;",
    )
    .unwrap();
    let [word, pointer] = module.variables() else {
        panic!("{:?}", module.variables());
    };
    let address_of = |index| 0x1000 * (index as u64 + 1);
    assert_eq!(word.initial_runs(address_of)[0].bytes, 5_u32.to_le_bytes());
    assert_eq!(
        pointer.initial_runs(address_of)[0].bytes,
        0x1002_u64.to_le_bytes()
    );
}

#[test]
fn separate_units_are_linked_and_keep_their_own_lines() {
    let units = [
        nameless(".extern .func f(); .entry a() { call f; } .entry b() { ret; }"),
        nameless(".extern .func missing();\n\n.visible .func f() { call missing; }"),
    ];
    let module = load_separate(&units).unwrap();
    assert_says(&module.compile(0, target()).unwrap_err(), &["<ptx>#2:6:22"]);
    module.compile(1, target()).unwrap();

    let error = load_separate(&[nameless(""), with_ptx(&unit("\n?"))]).unwrap_err();
    assert_says(&error, &["<ptx of unit.cu>:5:1"]);
}

#[test]
fn a_library_for_a_newer_gpu_does_not_raise_the_modules_target() {
    let newer = with_ptx(".version 9.0\n.target sm_121\n.address_size 64\n");
    for units in [[nameless(""), newer.clone()], [newer, nameless("")]] {
        assert_eq!(load_separate(&units).unwrap().ptx_target(), 80);
    }
}
