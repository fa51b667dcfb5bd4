//! Runs the files in `tests/cases`, whose comments say what is expected.
//!
//! - `//= TEXT`: the tree's outline has the line TEXT, after those that came before.
//! - `//! [CODE] MESSAGE`: an error on this line marks CODE. A file lists all of its errors.
//!
//! `cargo xtask compat grammar` has `ptxas` confirm which lines are valid.

use std::{fs, path::PathBuf};

use ptx_parser::{Arena, parse};

use crate::outline::outline;

pub fn files(folder: &str) -> Vec<PathBuf> {
    let folder = format!("{}/tests/cases/{folder}", env!("CARGO_MANIFEST_DIR"));
    let entries = fs::read_dir(folder).unwrap();
    let files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files
}

fn check(path: PathBuf) {
    let source = fs::read_to_string(&path).unwrap();
    let annotations = |marker| {
        let lines = source.lines().zip(1..);
        lines.filter_map(move |(line, number)| Some((number, line.split_once(marker)?.1)))
    };
    let path = path.display();
    let mut arena = Arena::default();
    let parse = parse(source.as_bytes(), &mut arena);

    let errors = parse.errors.iter().map(|error| {
        let line = error.location(source.as_bytes()).line;
        format!("{line}: [{}] {error}\n", &source[error.span.range()])
    });
    let expected = annotations("//! ").map(|(line, text)| format!("{line}: {text}\n"));
    let (errors, expected) = (String::from_iter(errors), String::from_iter(expected));
    assert!(
        errors == expected,
        "{path} should give\n{expected}and gives\n{errors}"
    );

    let outline = outline(&parse.module);
    let mut rest = outline.lines();
    for (line, expected) in annotations("//= ") {
        let found = rest.any(|text| text == expected);
        assert!(found, "{path}:{line}: no `{expected}` in\n{outline}");
    }
}

#[test]
fn valid() {
    files("valid").into_iter().for_each(check);
}

#[test]
fn invalid() {
    files("invalid").into_iter().for_each(check);
}
