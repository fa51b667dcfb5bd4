//! Lists the conformance cases, which `zluda selftest` carries with it.

use std::{env, error::Error, fmt::Write, fs, path::PathBuf};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../tests/ptx");
    println!("cargo::rerun-if-changed={}", root.display());
    let mut table = String::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(&root)?.with_extension("");
            let name = name.to_string_lossy().replace('\\', "/");
            writeln!(table, "({name:?}, include_str!({path:?})),")?;
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    Ok(fs::write(out.join("cases.rs"), format!("&[\n{table}]"))?)
}
