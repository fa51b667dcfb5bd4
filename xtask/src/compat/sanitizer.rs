//! The sanitizer finds each bug planted in `tests/sanitizer`, and nothing in correct programs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use zluda_findings::{Event, Summary};

use super::nvcc::Program;
use super::{Options, Report, clients};
use crate::dist::Dist;
use crate::install::nvidia::{CUDA_13, Runtime, Toolkit};
use crate::process::Run;
use crate::{rebuild, workspace};

const TIME_LIMIT: Duration = Duration::from_secs(600);
const MARK: &str = "// finds: ";

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (toolkit, dist) = (CUDA_13.install()?, Dist::build(options.profile)?);
    for source in workspace::files("tests/sanitizer", "cu")? {
        let name = source.file_stem().unwrap_or_default().display();
        report.case(&format!("sanitizer planted {name}"), || {
            let executable = build(&toolkit, &source, true)?;
            check_planted(&source, &Outcome::of(&dist, &executable)?)
        });
        report.case(&format!("sanitizer repaired {name}"), || {
            Outcome::of(&dist, &build(&toolkit, &source, false)?)?.check_clean()
        });
    }
    if options.quick {
        return Ok(());
    }

    for source in workspace::files("tests/nvcc", "cu")? {
        let program = Program::read(source)?;
        report.case(&format!("sanitizer nvcc {}", program.name), || {
            let outcome = Outcome::of(&dist, &program.build(&toolkit, Runtime::Static)?)?;
            program.check_output(&outcome.stdout, &outcome.stderr)?;
            outcome.check_clean()
        });
    }
    report.case("sanitizer thrust", || {
        Outcome::of(&dist, &workload(&toolkit, "thrust_sort")?)?.check_clean()
    });
    report.case("sanitizer triton", || {
        let log = workspace::output_folder("compat/sanitizer")?.join("triton");
        let mut launcher = launcher(&dist, &log)?;
        clients::triton::suite()?.add_plain_pytest(&mut launcher)?;
        Outcome::read(launcher, &log)?.check_clean()
    });
    Ok(())
}

/// Builds one of the correct programs in `tests/sanitizer/workloads`.
pub fn workload(toolkit: &Toolkit, name: &str) -> Result<PathBuf> {
    let source = workspace::root().join(format!("tests/sanitizer/workloads/{name}.cu"));
    Program::read(source)?.build(toolkit, Runtime::Static)
}

fn build(toolkit: &Toolkit, source: &Path, has_bug: bool) -> Result<PathBuf> {
    let name = Path::new(source.file_stem().unwrap_or_default());
    let executable = workspace::output_folder("compat/sanitizer")?
        .join(name.with_extension(if has_bug { "planted" } else { "repaired" }));
    let text = fs::read_to_string(source)?;
    let flags = text.lines().find_map(|line| line.strip_prefix("// nvcc: "));
    let mut nvcc = toolkit.linker(Runtime::Static);
    nvcc.args(["-arch=compute_80", "-g", flags.unwrap_or("-lineinfo")]);
    nvcc.arg(format!("-DBUG={has_bug}")).arg(source);
    let header = source.with_file_name("planted.h");
    rebuild::make(&executable, &[source, &header], &mut nvcc)?;
    Ok(executable)
}

fn check_planted(source: &Path, outcome: &Outcome) -> Result<()> {
    let text = fs::read_to_string(source)?;
    let marks = text.lines().zip(1..);
    let marks = marks.filter_map(|(line, number)| Some((line.split_once(MARK)?.1, number)));
    let (kinds, lines): (BTreeSet<_>, BTreeSet<_>) = marks.unzip();
    let stderr = &outcome.stderr;
    let [finding] = &outcome.summary.findings[..] else {
        bail!("there is not exactly one finding:\n{stderr}");
    };
    ensure!(
        kinds == [&*finding.kind.to_string()].into(),
        "the finding is no {kinds:?}:\n{stderr}"
    );

    // The host's events only explain a finding in a kernel.
    let in_kernel = finding.kernel.is_some();
    let events = finding.events.iter();
    let events = events.filter(|event| event.thread.is_some() == in_kernel);
    let line_of = |event: &Event| {
        let mut frames = event.stack.iter();
        let own = frames.find(|it| it.file.as_deref().map(Path::new) == Some(source));
        own.and_then(|frame| frame.line).unwrap_or(0)
    };
    ensure!(
        events.map(line_of).collect::<BTreeSet<_>>() == lines,
        "the finding is not at the lines {lines:?}:\n{stderr}"
    );
    ensure!(!outcome.succeeded, "the exit status is 0");
    Ok(())
}

fn launcher(dist: &Dist, log: &Path) -> Result<Command> {
    let mut launcher = dist.launcher()?;
    let json = format!("--json={}", log.with_added_extension("json").display());
    launcher.args(["--sanitize", &json, "--"]);
    Ok(launcher)
}

struct Outcome {
    succeeded: bool,
    summary: Summary,
    stdout: String,
    stderr: String,
}

impl Outcome {
    fn of(dist: &Dist, executable: &Path) -> Result<Self> {
        let mut launcher = launcher(dist, executable)?;
        launcher.arg(executable);
        Self::read(launcher, executable)
    }

    fn read(mut launcher: Command, log: &Path) -> Result<Self> {
        let status = launcher.status_logged(log, TIME_LIMIT)?;
        let status = status.with_context(|| format!("it did not end within {TIME_LIMIT:?}"))?;
        let read = |extension| fs::read_to_string(log.with_added_extension(extension));
        let stderr = read("stderr")?;
        Ok(Self {
            succeeded: status.success(),
            summary: serde_json::from_str(&read("json")?).with_context(|| stderr.clone())?,
            stdout: read("stdout")?,
            stderr,
        })
    }

    fn check_clean(&self) -> Result<()> {
        let Self { stdout, stderr, .. } = self;
        ensure!(self.summary.findings.is_empty(), "{stderr}");
        ensure!(self.succeeded, "the program failed:\n{stdout}{stderr}");
        ensure!(self.summary.processes > 0, "the driver did not start");
        Ok(())
    }
}
