//! The results of cases, shown as they come.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Result, ensure};

pub struct Report {
    /// Cases without this in their names are left out.
    filter: String,
    passed: usize,
    failed: usize,
}

impl Report {
    pub fn new(filter: String) -> Self {
        Self {
            filter,
            passed: 0,
            failed: 0,
        }
    }

    pub fn wants(&self, name: &str) -> bool {
        name.contains(&self.filter)
    }

    /// Runs one case. Its failure is counted, and does not stop the suite.
    pub fn case(&mut self, name: &str, case: impl FnOnce() -> Result<()>) {
        if self.wants(name) {
            self.end_case(name, Instant::now(), case);
        }
    }

    /// For a case that has shown progress of its own since `start`: `rest` is what remains of it.
    pub fn end_case(&mut self, name: &str, start: Instant, rest: impl FnOnce() -> Result<()>) {
        print!("{name:<48} ");
        // Only the display of progress depends on this.
        io::stdout().flush().ok();
        match rest() {
            Ok(()) => {
                self.passed += 1;
                println!("ok ({:.1} s)", start.elapsed().as_secs_f64());
            }
            Err(error) => self.fail(&error),
        }
    }

    /// Counts a suite that could not run to its end as a failure.
    pub fn setup(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.fail(&error);
        }
    }

    pub fn finish(self) -> Result<()> {
        println!("\n{} passed, {} failed", self.passed, self.failed);
        ensure!(self.failed == 0, "some cases failed");
        ensure!(self.passed > 0, "no case was run");
        Ok(())
    }

    fn fail(&mut self, error: &anyhow::Error) {
        self.failed += 1;
        println!("FAILED");
        for line in format!("{error:#}").lines() {
            println!("    {line}");
        }
    }
}
