//! Finding images in programs, libraries, objects and archives that the host's C compiler makes.

use std::{fs, process::Command};

use tempfile::TempDir;
use zluda_images::{with_ptx, without_ptx};
use zluda_jit::image::{ImageError, find_images};

use crate::texts;

/// What nvcc leaves in a program with one whole unit, two linked ones, and an empty device link.
const WRAPPERS: &str = r#"
    struct wrapper { int magic, version; const void *container, *units; };
    static const void *linked_units[3], *no_units[1]; // filled in when the program starts
    __attribute__((section(".nvFatBinSegment"))) struct wrapper wrappers[] = {
        {0x466243b1, 2, empty_link, no_units},
        {0x466243b1, 2, link_output, linked_units},
        {0x466243b1, 1, a, 0},
        {0x466243b1, 1, b, 0},
        {0x466243b1, 1, whole, 0},
    };
    int main(void) { return 0; }
"#;

pub fn array(name: &str, section: &str, bytes: &[u8]) -> String {
    let elements: Vec<_> = bytes.iter().map(u8::to_string).collect();
    format!(
        "__attribute__((section(\"{section}\"), aligned(64), used)) static const unsigned char {name}[] = {{{}}};\n",
        elements.join(",")
    )
}

fn program() -> String {
    [
        &array("empty_link", ".nv_fatbin", &without_ptx()),
        &array("link_output", ".nv_fatbin", &without_ptx()),
        &array("whole", ".nv_fatbin", &with_ptx("whole")),
        &array("a", "__nv_relfatbin", &with_ptx("a")),
        &array("b", "__nv_relfatbin", &with_ptx("b")),
        WRAPPERS,
    ]
    .concat()
}

/// Runs `commands` beside `in.c`, and returns the file `out` that they make.
pub fn build(source: &str, commands: &[&str]) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.c"), source).unwrap();
    for command in commands {
        let words: Vec<_> = command.split(' ').collect();
        let status = Command::new(words[0])
            .args(&words[1..])
            .current_dir(&folder)
            .status();
        assert!(status.unwrap().success(), "{command}");
    }
    fs::read(folder.path().join("out")).unwrap()
}

fn texts_of_images(file: &[u8]) -> Vec<Vec<String>> {
    let found = find_images(file).unwrap();
    found.iter().map(|found| texts(&found.image)).collect()
}

#[test]
fn linked_units_form_one_image_however_the_program_is_relocated() {
    for options in ["-no-pie", "-fPIE -pie", "-fPIC -shared"] {
        let file = build(&program(), &[&format!("cc {options} in.c -o out")]);
        assert_eq!(
            texts_of_images(&file),
            [&["whole"][..], &["a", "b"]],
            "{options}"
        );
    }
}

#[test]
fn objects_and_archives_give_each_container() {
    let source = array("whole", ".nv_fatbin", &with_ptx("whole"))
        + &array("a", "__nv_relfatbin", &with_ptx("a"));
    let object = build(&source, &["cc -c in.c -o out"]);
    assert_eq!(texts_of_images(&object), [["whole"], ["a"]]);

    let archive = build(&source, &["cc -c in.c -o unit.o", "ar rc out in.c unit.o"]);
    assert_eq!(texts_of_images(&archive), [["whole"], ["a"]]);
    assert_eq!(
        find_images(&archive).unwrap()[0].member.as_deref(),
        Some("unit.o")
    );
}

#[test]
fn an_image_is_found_in_itself() {
    assert_eq!(texts_of_images(b".version 8.0"), [[".version 8.0"]]);
    assert_eq!(texts_of_images(&with_ptx("a")), [["a"]]);
}

#[test]
fn a_program_without_cuda_has_no_images() {
    let file = build("int main(void) { return 0; }", &["cc in.c -o out"]);
    assert!(find_images(&file).unwrap().is_empty());
}

#[test]
fn damage_is_reported() {
    let file = build(
        &array("bad", ".nv_fatbin", b"no container"),
        &["cc -c in.c -o out"],
    );
    assert!(matches!(find_images(&file), Err(ImageError::Malformed(_))));
    let truncated = find_images(&file[..100]);
    assert!(matches!(truncated, Err(ImageError::MalformedHostFile(_))));
}

#[test]
fn the_separate_units_of_an_archive_form_one_image() {
    let source = array("a", "__nv_relfatbin", &with_ptx("a"));
    let commands = ["cc -c in.c -o 1.o", "cp 1.o 2.o", "ar rc out 1.o 2.o"];
    assert_eq!(texts_of_images(&build(&source, &commands)), [["a", "a"]]);
}
