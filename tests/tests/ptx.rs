//! Runs every file in `tests/ptx` through the driver. [`zluda_conformance::case`] has their format.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> io::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("ptx");
    let mut trials = Vec::new();
    for path in files(&root)? {
        let name = path.strip_prefix(&root).unwrap_or(&path).with_extension("");
        trials.push(Trial::test(name.display().to_string(), move || {
            check(&path)
        }));
    }
    assert!(!trials.is_empty(), "{} holds no cases", root.display());
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path)? {
        found.extend(files(&entry?.path())?);
    }
    found.sort();
    Ok(found)
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    // SAFETY: The library under test is a CUDA driver.
    Ok(unsafe { zluda_conformance::check(zluda_tests::library(), 0, &text) }?)
}
