//! The report for programs. `docs/commands.md` defines its format.

use std::io::{self, Write};

use serde::Serialize;

use super::{
    Arguments,
    libraries::{Library, Needs},
    report::{ModuleReport, Summary},
};

/// Rises when a field goes or changes its meaning, and not for a new field.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    format_version: u32,
    target: &'a str,
    front_end: bool,
    passed: bool,
    summary: &'a Summary,
    modules: &'a [ModuleReport],
    nvidia_libraries: &'a [Library],
    unchecked_libraries: Vec<String>,
    missing_libraries: &'a [String],
}

pub fn write(
    mut out: impl Write,
    arguments: &Arguments,
    modules: &[ModuleReport],
    needs: &Needs,
    summary: &Summary,
) -> io::Result<()> {
    let unchecked = needs.unchecked.iter().map(|it| it.display().to_string());
    let document = Document {
        format_version: FORMAT_VERSION,
        target: arguments.target.target.name,
        front_end: arguments.front_end,
        passed: summary.passed(),
        summary,
        modules,
        nvidia_libraries: &needs.nvidia,
        unchecked_libraries: unchecked.collect(),
        missing_libraries: &needs.missing,
    };
    writeln!(out, "{}", serde_json::to_string_pretty(&document)?)
}
