//! The linker's inputs: objects, and archives whose members are taken as needed.

use zluda_images::{with_ptx, without_ptx};
use zluda_jit::{ErrorKind, Image, Linker, Module};

use crate::{
    assert_says,
    host_files::{array, build},
    linker_with, texts, unit,
};

const NEEDS_F: &str = ".extern .func f(); .entry k() { call f; }";
const F_NEEDS_G: &str = ".extern .func g(); .visible .func f() { call g; }";
const G: &str = ".visible .func g() { ret; }";
const OTHER_G: &str = ".visible .func g() { exit; }";
const UNWANTED: &str = ".extern .global .u32 missing; .visible .entry unwanted() { ret; }";

fn container(body: &str) -> Vec<u8> {
    with_ptx(&unit(body))
}

/// An archive with one object for each container.
fn archive(containers: &[Vec<u8>]) -> Vec<u8> {
    let (mut source, mut commands) = (String::new(), Vec::new());
    for (index, container) in containers.iter().enumerate() {
        let array = array("unit", "__nv_relfatbin", container);
        source += &format!("#if MEMBER == {index}\n{array}#endif\n");
        commands.push(format!("cc -c -DMEMBER={index} in.c -o {index}.o"));
        commands.push(format!("ar rc out {index}.o"));
    }
    build(&source, &Vec::from_iter(commands.iter().map(|it| &**it)))
}

fn linked_texts(linker: &Linker) -> Vec<String> {
    texts(&Image::from_bytes(&linker.complete().unwrap().image))
}

#[test]
fn an_archive_gives_only_what_is_needed_wherever_it_stands() {
    let members = [G, UNWANTED, F_NEEDS_G, OTHER_G].map(container);
    let mut linker = Linker::default();
    linker.add_binary(&archive(&members), "lib.a").unwrap();
    assert!(linked_texts(&linker).is_empty());

    linker.add_binary(&container(NEEDS_F), "main").unwrap();
    assert_eq!(linked_texts(&linker), [NEEDS_F, F_NEEDS_G, G].map(unit));

    linker.add_binary(&container(OTHER_G), "own").unwrap();
    let expected = [NEEDS_F, OTHER_G, F_NEEDS_G].map(unit);
    assert_eq!(linked_texts(&linker), expected);
}

#[test]
fn a_member_without_ptx_matters_only_if_something_is_missing() {
    let library = archive(&[without_ptx(), container(G)]);
    let mut linker = linker_with(&[NEEDS_F]);
    linker.add_binary(&library, "lib.a").unwrap();
    let error = linker.complete().unwrap_err();
    assert_says(&error, &["`f` is undefined", "lib.a", "has no PTX"]);

    linker.add_binary(&container(F_NEEDS_G), "f").unwrap();
    assert_eq!(linked_texts(&linker), [NEEDS_F, F_NEEDS_G, G].map(unit));
}

#[test]
fn an_object_is_linked_whole() {
    let source = array("a", "__nv_relfatbin", &container(G));
    let object = build(&source, &["cc -c in.c -o out"]);
    let mut linker = Linker::default();
    linker.add_binary(&object, "g.o").unwrap();
    assert_eq!(linked_texts(&linker), [unit(G)]);
}

#[test]
fn the_output_can_be_linked_again_and_keeps_its_names() {
    let first = linker_with(&[G]).complete().unwrap().image;
    let mut linker = Linker::default();
    linker.add_binary(&first, "first").unwrap();
    linker.add_file(unit(G).as_bytes(), "again.ptx").unwrap();
    let error = linker.complete().unwrap_err();
    assert_says(&error, &["both 1.ptx and again.ptx"]);
}

#[test]
fn a_bad_input_is_named_and_leaves_no_trace() {
    let mut linker = linker_with(&[G]);
    let half_good = array(
        "a",
        "__nv_relfatbin",
        &[container(G), container("?")].concat(),
    );
    let half_good = build(&half_good, &["cc -c in.c -o out"]);
    for (input, kind, name) in [
        (unit(G).into_bytes(), ErrorKind::InvalidImage, "bad:"),
        (without_ptx(), ErrorKind::NoPtx, "bad:"),
        (b"!<thin>\n".to_vec(), ErrorKind::InvalidImage, "bad:"),
        (half_good, ErrorKind::InvalidPtx, "<ptx of unit.cu>:4:"),
    ] {
        let error = linker.add_binary(&input, "bad").unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert_says(&error, &[name]);
    }
    assert_eq!(linked_texts(&linker), [unit(G)]);
}

#[test]
fn a_link_of_nothing_is_an_empty_module() {
    let image = Linker::default().complete().unwrap().image;
    let module = Module::load(&Image::from_bytes(&image)).unwrap();
    assert!(module.kernels().is_empty());
}
