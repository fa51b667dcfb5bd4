//! Runs `zluda check`, a process for each job, and keeps its reports until it or the PTX changes.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::dist::Profile;
use crate::process::Run;
use crate::{rebuild, workspace};

/// A job that takes longer counts as a crash.
const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Debug, PartialEq, Eq)]
pub struct Kernel {
    pub name: String,
    /// The first line of the reason.
    pub refusal: Option<String>,
}

/// A module's kernels, or why there is no list of them.
pub type ModuleReport = Result<Vec<Kernel>, String>;

pub struct Compilation {
    pub kernel: Kernel,
    /// Includes loading the module.
    pub seconds: f64,
}

pub struct Checker {
    zluda: PathBuf,
    reports: PathBuf,
}

impl Checker {
    pub fn build(profile: Profile) -> Result<Self> {
        Ok(Self {
            zluda: profile.build(&["zluda_cli"])?.join("zluda"),
            reports: workspace::output_folder("compat/corpus-reports")?,
        })
    }

    pub fn front_end(&self, module: &Path) -> Result<ModuleReport> {
        Ok(self.check(module, &["--front-end"])?.0)
    }

    pub fn compile(&self, module: &Path, name: &str) -> Result<Compilation> {
        let (report, seconds) = self.check(module, &["--kernel", name])?;
        let kernel = match report {
            Ok(mut kernels) => kernels.pop().context("`zluda check` lost a kernel")?,
            Err(reason) => Kernel {
                name: name.to_owned(),
                refusal: Some(reason),
            },
        };
        Ok(Compilation { kernel, seconds })
    }

    /// Gives the report and the seconds that it took.
    fn check(&self, module: &Path, options: &[&str]) -> Result<(ModuleReport, f64)> {
        let mut command = Command::new(&self.zluda);
        command.arg("check").args(options).arg(module);
        command.env("RAYON_NUM_THREADS", "1");
        let line = command.line();
        // Kernels' names can be too long for a file's.
        let mut hasher = DefaultHasher::new();
        line.hash(&mut hasher);
        let log = self.reports.join(format!("{:016x}", hasher.finish()));
        let [report, time] = ["stdout", "seconds"].map(|name| log.with_extension(name));

        rebuild::unless_fresh(&time, &[&self.zluda, module], &line, || {
            let start = Instant::now();
            let status = command.status_logged(&log, TIME_LIMIT)?;
            match status {
                Some(status) if matches!(status.code(), Some(0 | 1)) => {}
                Some(status) => fs::write(&report, crash(&status.to_string()))?,
                None => fs::write(&report, crash(&format!("no end within {TIME_LIMIT:?}")))?,
            }
            Ok(fs::write(&time, start.elapsed().as_secs_f64().to_string())?)
        })?;
        let parsed = parse(&fs::read_to_string(report)?).with_context(|| format!("`{line}`"))?;
        Ok((parsed, fs::read_to_string(time)?.parse()?))
    }
}

/// A report in the form of `zluda check`, for a run that made none.
fn crash(how: &str) -> String {
    format!("  FAILED  to load\n{} {how}\n", super::tally::OUR_FAULT)
}

fn parse(report: &str) -> Result<ModuleReport> {
    let mut kernels = Vec::new();
    let mut lines = report.lines();
    while let Some(line) = lines.next() {
        let (name, refusal) = if let Some(name) = line.strip_prefix("  ok      ") {
            (name, None)
        } else if let Some(name) = line.strip_prefix("  FAILED  ") {
            let reason = lines.next().context("a failure has no reason")?.trim();
            (name, Some(reason.trim_start_matches("error: ").to_owned()))
        } else {
            continue;
        };
        match refusal {
            Some(reason) if name == "to load" => return Ok(Err(reason)),
            refusal => kernels.push(Kernel {
                name: name.to_owned(),
                refusal,
            }),
        }
    }
    let summary = report.lines().last().unwrap_or_default();
    if !summary.contains(&format!(" of {} kernels ", kernels.len())) {
        bail!("cannot read this report:\n{report}");
    }
    Ok(Ok(kernels))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_kernel_and_the_first_line_of_its_reason() {
        let report = "\
a.ptx
  FAILED  first
          error: `tex` is not supported
           --> a.ptx:7:5
  ok      second
1 of 2 kernels compile for gfx1100
";
        let kernel = |name: &str, refusal: Option<&str>| Kernel {
            name: name.into(),
            refusal: refusal.map(Into::into),
        };
        let expected = vec![
            kernel("first", Some("`tex` is not supported")),
            kernel("second", None),
        ];
        assert_eq!(parse(report).unwrap(), Ok(expected));
    }

    #[test]
    fn a_crash_or_a_report_in_another_form_is_no_success() {
        let reason = parse(&crash("signal: 11")).unwrap().unwrap_err();
        assert_eq!(reason, "internal compiler error: signal: 11");
        assert!(parse("a.ptx\n  good first\n1 of 1 kernels compile\n").is_err());
        assert!(parse("").is_err());
    }
}
