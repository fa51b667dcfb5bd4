//! The counts for one source, the verdict on them, and the table of all sources.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};

use super::checker::{Compilation, ModuleReport};

/// Begins the message of a failure that has no reason in the PTX.
pub const OUR_FAULT: &str = "internal compiler error:";
const REQUIRED_PERCENT: usize = 99;

#[derive(Default)]
pub struct Tally {
    source: String,
    bytes: u64,
    modules: Share,
    /// Of all kernels, those that pass the front end.
    front_end: Share,
    /// Of a sample of those, the ones that become code objects.
    compiled: Share,
    /// Seconds, and the kernel's place.
    slowest: (f64, String),
    causes: BTreeMap<String, Cause>,
}

#[derive(Default, Clone, Copy)]
struct Share {
    passed: usize,
    total: usize,
}

impl Share {
    fn add(&mut self, passed: bool) {
        self.passed += usize::from(passed);
        self.total += 1;
    }

    fn cell(self) -> String {
        format!("{} of {}", self.passed, self.total)
    }
}

struct Cause {
    count: usize,
    example: String,
}

impl Tally {
    pub fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            ..Self::default()
        }
    }

    pub fn add_module(&mut self, module: &Path, report: &ModuleReport) -> Result<()> {
        self.bytes += module.metadata()?.len();
        self.modules.add(report.is_ok());
        if let Err(reason) = report {
            self.add_cause(
                &format!("module does not load: {reason}"),
                place(module, ""),
            );
        }
        for kernel in report.iter().flatten() {
            self.front_end.add(kernel.refusal.is_none());
            if let Some(reason) = &kernel.refusal {
                self.add_cause(reason, place(module, &kernel.name));
            }
        }
        Ok(())
    }

    pub fn add_compilation(&mut self, module: &Path, compilation: &Compilation) {
        let Compilation { kernel, seconds } = compilation;
        self.compiled.add(kernel.refusal.is_none());
        if let Some(reason) = &kernel.refusal {
            self.add_cause(reason, place(module, &kernel.name));
        }
        if *seconds > self.slowest.0 {
            self.slowest = (*seconds, place(module, &kernel.name));
        }
    }

    fn add_cause(&mut self, reason: &str, example: String) {
        // LLVM ends its messages with the kernel's name.
        let cause = reason.split(" in function ").next().unwrap_or(reason);
        let cause = self.causes.entry(cause.to_owned());
        cause.or_insert(Cause { count: 0, example }).count += 1;
    }

    /// The share of all kernels that compile, as the sample estimates it.
    fn estimate(&self) -> Share {
        Share {
            passed: self.front_end.passed * self.compiled.passed,
            total: (self.front_end.total * self.compiled.total).max(1),
        }
    }

    pub fn verdict(&self) -> Result<()> {
        let Share { passed, total } = self.estimate();
        ensure!(
            self.modules.passed == self.modules.total,
            "not every module loads"
        );
        ensure!(
            !self.causes.keys().any(|cause| cause.contains(OUR_FAULT)),
            "the compiler failed"
        );
        ensure!(
            100 * passed >= REQUIRED_PERCENT * total,
            "fewer than {REQUIRED_PERCENT}% of the kernels compile"
        );
        Ok(())
    }
}

fn place(module: &Path, kernel: &str) -> String {
    let file = module.file_name().unwrap_or_default().display();
    format!("{file} {kernel:.100}")
}

pub fn table(tallies: &[Tally]) -> String {
    let mut text = String::from("\n");
    let mut row = |[source, size, modules, front_end, compiled, share]: [&str; 6]| {
        let _ = writeln!(
            text,
            "{source:<16}{size:>8}{modules:>14}{front_end:>16}{compiled:>14}{share:>9}"
        );
    };
    row(["Source", "MB", "Modules", "Front end", "LLVM", "Share"]);
    for tally in tallies {
        let Share { passed, total } = tally.estimate();
        row([
            &tally.source,
            &format!("{:.1}", tally.bytes as f64 / 1e6),
            &tally.modules.cell(),
            &tally.front_end.cell(),
            &tally.compiled.cell(),
            &format!("{:.1}%", 100.0 * passed as f64 / total as f64),
        ]);
    }
    for tally in tallies {
        let (seconds, slowest) = &tally.slowest;
        let _ = writeln!(text, "\n{}", tally.source);
        let _ = writeln!(text, "  slowest, {seconds:.1} s: {slowest}");
        for (cause, Cause { count, example }) in &tally.causes {
            let _ = writeln!(text, "  {count:>5} {cause}\n        as in {example}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(front_end: (usize, usize), compiled: (usize, usize)) -> Tally {
        let share = |(passed, total)| Share { passed, total };
        Tally {
            front_end: share(front_end),
            compiled: share(compiled),
            ..Tally::default()
        }
    }

    #[test]
    fn both_stages_count_against_the_one_percent() {
        assert!(tally((990, 1000), (200, 200)).verdict().is_ok());
        assert!(tally((1000, 1000), (198, 200)).verdict().is_ok());
        assert!(tally((990, 1000), (199, 200)).verdict().is_err());
        assert!(tally((0, 0), (0, 0)).verdict().is_err());
    }

    #[test]
    fn one_fault_of_ours_or_one_module_that_does_not_load_is_too_many() {
        let mut crashed = tally((1000, 1000), (199, 200));
        crashed.add_cause(&format!("{OUR_FAULT} signal: 11"), String::new());
        assert!(crashed.verdict().is_err());
        let mut unloaded = tally((1000, 1000), (200, 200));
        unloaded.modules.add(false);
        assert!(unloaded.verdict().is_err());
    }
}
