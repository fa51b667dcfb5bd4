//! Regenerates the committed bindings of one `-sys` crate from its vendor's headers.
//!
//! Usage: `cargo bindings <LIBRARY> <INCLUDE_DIR>`

mod cuda;
mod hip;
mod nvml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.as_slice() {
        [library, include] if library == "cuda" => cuda::generate(Path::new(include)),
        [library, include] if library == "hip" => hip::generate(Path::new(include)),
        [library, include] if library == "nvml" => nvml::generate(Path::new(include)),
        _ => bail!("usage: cargo bindings <cuda|hip|nvml> <INCLUDE_DIR>"),
    }
}

/// The settings that every crate shares: names and types only, without the headers' prose.
fn builder(include: &Path) -> bindgen::Builder {
    bindgen::builder()
        .clang_arg(format!("-I{}", include.display()))
        .generate_comments(false)
        .layout_tests(false)
        .derive_default(true)
        .prepend_enum_name(false)
        .use_core()
        .rust_target("1.85".parse().expect("a version that bindgen supports"))
        .rust_edition(bindgen::RustEdition::Edition2024)
        .wrap_unsafe_ops(true)
}

/// The types and constants that `builder` allows.
fn types_only(builder: bindgen::Builder) -> Result<String> {
    // Callers can pass any integer, so no enumeration may become a Rust `enum`.
    let enumerations = bindgen::EnumVariation::NewType {
        is_bitfield: false,
        is_global: true,
    };
    let builder = builder.ignore_functions().default_enum_style(enumerations);
    Ok(builder.generate()?.to_string())
}

/// Writes `text` to `path`, which is relative to `ext/`.
fn write(path: &str, text: &str) -> Result<()> {
    let path: PathBuf = [env!("CARGO_MANIFEST_DIR"), "..", path].iter().collect();
    std::fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
}
