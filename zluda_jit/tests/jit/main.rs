//! Images, built here from the description of their formats, and the modules made of them.

#[cfg(unix)]
mod cache;
mod cubins;
mod formats;
mod host_files;
mod limits;
mod linked_format;
mod linker;
mod modules;
mod origins;
mod outlines;
mod symbols;

use zluda_jit::{Error, Image, Linker, Module};

/// The PTX of each unit.
fn texts(image: &Image) -> Vec<String> {
    let units = image.ptx().unwrap().into_iter();
    units
        .map(|unit| String::from_utf8(unit.text.into_owned()).unwrap())
        .collect()
}

/// A unit in which `body` starts at line 4.
fn unit(body: &str) -> String {
    format!(".version 8.0\n.target sm_80\n.address_size 64\n{body}\n")
}

/// A linker that has a unit for each body, named `1.ptx` and so on.
fn linker_with(bodies: &[&str]) -> Linker {
    let mut linker = Linker::default();
    for (body, number) in bodies.iter().zip(1..) {
        let added = linker.add_file(unit(body).as_bytes(), &format!("{number}.ptx"));
        added.unwrap();
    }
    linker
}

fn link(bodies: &[&str]) -> Result<Module, Error> {
    Module::load(&Image::from_bytes(&linker_with(bodies).complete()?.image))
}

#[track_caller]
fn assert_says(error: &impl ToString, parts: &[&str]) {
    let text = error.to_string();
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
