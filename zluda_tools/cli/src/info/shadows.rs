//! Another library of the driver's name, which a program would load in place of ours.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{installation::DRIVER, os, report::Report};
use crate::{
    folder::identity,
    loader::{Binary, Search},
};

pub struct Program {
    path: PathBuf,
    binary: Binary,
}

impl Program {
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = || format!("cannot read {path:?}");
        let whole = path.canonicalize().with_context(unreadable)?;
        let bytes = zluda_jit::read_file(&whole).with_context(unreadable)?;
        // A script has no search path of its own.
        let binary = Binary::parse(&bytes, whole.parent().unwrap_or(&whole));
        Ok(Self {
            binary: binary.unwrap_or_else(Binary::plain),
            path: whole,
        })
    }
}

pub fn examine(ours: Option<&Path>, program: Option<&Program>, report: &mut Report) -> Result<()> {
    let is_ours = |path: &Path| ours.is_some_and(|ours| identity(ours) == identity(path));
    if let Some((path, source)) = os::preloaded_driver().filter(|(path, _)| !is_ours(path)) {
        let path = path.display();
        report.problem(
            format_args!("{source} loads {path} in place of our driver, even under zluda_with"),
            format_args!("remove it from {source}"),
        );
        return report.row("Loader", format_args!("preloads {path}"));
    }

    let plain = Binary::plain();
    let binary = program.map_or(&plain, |program| &program.binary);
    // Only Windows looks beside a program unasked.
    let beside = program
        .filter(|_| binary.is_for_windows)
        .map(|it| it.path.as_path());
    match Search::new(beside.as_slice()).find(DRIVER, binary) {
        None => report.row(
            "Loader",
            format_args!("finds no {DRIVER}, so programs need zluda_with"),
        ),
        Some(path) if is_ours(&path) => report.row("Loader", "finds our driver"),
        Some(path) => {
            let (cause, remedy) = match binary.rpath.iter().any(|it| path.starts_with(it)) {
                true => (
                    "the program's RPATH leads to",
                    "give zluda_with the program itself, and not a script that starts it".into(),
                ),
                false => (
                    "programs load",
                    os::how_to_come_first(ours.and_then(Path::parent)),
                ),
            };
            let path = path.display();
            report.problem(
                format_args!("{cause} {path} in place of our driver"),
                remedy,
            );
            report.row("Loader", format_args!("finds {path}"))
        }
    }
}
