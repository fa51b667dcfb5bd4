//! Runs `zluda check`, a process for each job, and keeps its reports until it or the PTX changes.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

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
        command.args(["check", "--json"]).args(options).arg(module);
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

/// What we need of the JSON of `zluda check`, for a file that is one module.
#[derive(Deserialize)]
struct Document {
    modules: [Entry; 1],
}

/// A module, or one of its kernels.
#[derive(Deserialize)]
struct Entry {
    name: String,
    status: String,
    reason: Option<String>,
    #[serde(default)]
    kernels: Vec<Entry>,
}

impl Entry {
    fn refusal(&self) -> Option<String> {
        let reason = self.reason.as_deref().unwrap_or(&self.status);
        let first_line = reason.lines().next().unwrap_or_default();
        (self.status != "ok").then(|| first_line.trim_start_matches("error: ").to_owned())
    }
}

/// A report in the form of `zluda check`, for a run that made none.
fn crash(how: &str) -> String {
    let reason = format!("{} {how}", super::tally::OUR_FAULT);
    json!({"modules": [{"name": "", "status": "failed", "reason": reason}]}).to_string()
}

fn parse(report: &str) -> Result<ModuleReport> {
    let [module] = serde_json::from_str::<Document>(report)?.modules;
    if let Some(reason) = module.refusal() {
        return Ok(Err(reason));
    }
    let kernels = module.kernels.into_iter().map(|entry| Kernel {
        refusal: entry.refusal(),
        name: entry.name,
    });
    Ok(Ok(kernels.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_kernel_and_the_first_line_of_its_reason() {
        let reason = "error: `tex` is not supported\n --> a.ptx:7:5";
        let report = json!({"modules": [{"name": "a.ptx", "status": "ok", "kernels": [
            {"name": "first", "status": "unsupported", "reason": reason},
            {"name": "second", "status": "ok", "reason": "a remark"},
        ]}]});
        let kernel = |name: &str, refusal: Option<&str>| Kernel {
            name: name.into(),
            refusal: refusal.map(Into::into),
        };
        let expected = vec![
            kernel("first", Some("`tex` is not supported")),
            kernel("second", None),
        ];
        assert_eq!(parse(&report.to_string()).unwrap(), Ok(expected));
    }

    #[test]
    fn a_crash_or_a_report_in_another_form_is_no_success() {
        let reason = parse(&crash("signal: 11")).unwrap().unwrap_err();
        assert_eq!(reason, "internal compiler error: signal: 11");
        assert!(parse(r#"{"modules": []}"#).is_err());
        assert!(parse("").is_err());
    }
}
