//! Runs every file in `tests/ptx` through the driver. [`zluda_conformance::case`] has their format.

use std::{fs, io, path::Path, process::ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

fn main() -> io::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("ptx");
    let mut trials = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_dir() {
            continue;
        }
        let name = path.strip_prefix(&root).unwrap_or(&path).with_extension("");
        trials.push(Trial::test(name.display().to_string(), move || {
            check(&path)
        }));
    }
    assert!(!trials.is_empty(), "{} holds no cases", root.display());
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    // SAFETY: The library under test is a CUDA driver.
    Ok(unsafe { zluda_conformance::check(zluda_tests::library(), 0, &text) }?)
}
