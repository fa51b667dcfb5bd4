//! The report for people.

use std::{
    collections::BTreeSet,
    io::{Result, Write},
};

use zluda_findings::Printable;

use super::{
    Arguments,
    libraries::{Census, Library, Needs, Role},
    report::{ModuleReport, Outcome, Status, Summary},
};

/// A folder can have hundreds of files that use one library.
const USERS_SHOWN: usize = 3;

pub fn module(out: &mut impl Write, module: &ModuleReport) -> Result<()> {
    writeln!(out, "{}", Printable(&module.name))?;
    if module.outcome.status != Status::Ok {
        entry(out, "FAILED", "to load", &module.outcome)?;
    }
    for kernel in &module.kernels {
        let mark = match kernel.outcome.status {
            Status::Ok => "ok",
            Status::NoPtx => "no PTX",
            Status::Unsupported | Status::Failed => "FAILED",
        };
        entry(out, mark, &kernel.name, &kernel.outcome)?;
    }
    Ok(())
}

fn entry(out: &mut impl Write, mark: &str, subject: &str, outcome: &Outcome) -> Result<()> {
    writeln!(out, "  {mark:8}{}", Printable(subject))?;
    details(out, outcome.reason.as_deref().unwrap_or_default())
}

fn details(out: &mut impl Write, text: &str) -> Result<()> {
    text.lines()
        .try_for_each(|line| writeln!(out, "          {}", Printable(line)))
}

pub fn needs(out: &mut impl Write, needs: &Needs) -> Result<()> {
    if !needs.nvidia.is_empty() {
        writeln!(out, "NVIDIA libraries")?;
    }
    for library in &needs.nvidia {
        let users = match library.linked_by.is_empty() {
            true => format!("may be loaded by {}", some_of(&library.named_by)),
            false => format!("needed by {}", some_of(&library.linked_by)),
        };
        let names = some_of(&library.names);
        let heading = format!("{names} ({}), {users}", library.product);
        writeln!(out, "  {}", Printable(heading))?;
        details(out, meaning(library.role))?;
        details(out, &whereabouts(library))?;
    }
    if !needs.unchecked.is_empty() {
        writeln!(out, "Libraries with kernels, which `--follow` would check")?;
    }
    for path in &needs.unchecked {
        writeln!(out, "  {}", Printable(path.display()))?;
    }
    if !needs.missing.is_empty() {
        writeln!(out, "Libraries that were not found, and may need more")?;
        writeln!(out, "  {}", Printable(needs.missing.join(", ")))?;
    }
    Ok(())
}

fn meaning(role: Role) -> &'static str {
    match role {
        Role::Replaced => "ZLUDA takes its place.",
        Role::Host => "NVIDIA's own works with ZLUDA.",
        Role::Compiler => {
            "NVIDIA's own works under `zluda_with`. The kernels that it makes cannot be checked now."
        }
        Role::Kernels => "ZLUDA does not replace it. Its kernels can run only where they have PTX.",
        Role::Unavailable => "It works only with NVIDIA's GPUs, so what depends on it will fail.",
    }
}

fn whereabouts(library: &Library) -> String {
    match (library.role, &library.path, &library.modules) {
        (Role::Replaced | Role::Unavailable, ..) => String::new(),
        (_, None, _) => "It was not found.".to_owned(),
        (_, Some(path), None) => format!("Found as {path}"),
        (_, Some(path), Some(Census { total, with_ptx })) => {
            format!("{with_ptx} of {total} modules have PTX in {path}")
        }
    }
}

fn some_of(names: &BTreeSet<String>) -> String {
    let shown = Vec::from_iter(names.iter().take(USERS_SHOWN).map(String::as_str)).join(", ");
    match names.len().saturating_sub(USERS_SHOWN) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

pub fn summary(out: &mut impl Write, summary: &Summary, arguments: &Arguments) -> Result<()> {
    write!(
        out,
        "{} of {} kernels ",
        summary.ok_kernels, summary.kernels
    )?;
    match arguments.front_end {
        true => write!(out, "pass the front end")?,
        false => write!(out, "compile for {}", arguments.target.target.name)?,
    }
    match summary.kernels_without_ptx {
        0 => {}
        1 => write!(out, "; 1 has no PTX")?,
        count => write!(out, "; {count} have no PTX")?,
    }
    match summary.failed_modules {
        0 => writeln!(out),
        1 => writeln!(out, "; 1 module does not load"),
        count => writeln!(out, "; {count} modules do not load"),
    }
}
