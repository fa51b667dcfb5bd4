//! The sum of a run, and whether it is good enough.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};

use super::Suite;
use super::journal::Journal;
use super::known::{Judgement, Known};

#[derive(Default)]
pub struct Verdict<'a> {
    passed: usize,
    launches: u64,
    seconds: f64,
    /// By cause.
    known_failures: BTreeMap<&'a str, usize>,
    not_counted: BTreeMap<&'a str, usize>,
    /// Names and reasons.
    new_failures: Vec<(&'a str, &'a str)>,
    recovered: Vec<&'a str>,
}

impl<'a> Verdict<'a> {
    pub fn new(journal: &'a Journal, known: &'a Known, only: &str) -> Self {
        let mut sum = Self::default();
        for (test, result) in journal.results().filter(|(test, _)| test.contains(only)) {
            sum.launches += result.launches;
            sum.seconds += result.seconds;
            match known.judge(test, result) {
                Judgement::Passed => sum.passed += 1,
                Judgement::Recovered => {
                    sum.passed += 1;
                    sum.recovered.push(test);
                }
                Judgement::KnownFailure(cause) => {
                    *sum.known_failures.entry(cause).or_default() += 1
                }
                Judgement::NotCounted(cause) => *sum.not_counted.entry(cause).or_default() += 1,
                Judgement::NewFailure => sum.new_failures.push((test, &result.reason)),
            }
        }
        sum
    }

    fn counted(&self) -> usize {
        self.passed + self.new_failures.len() + self.known_failures.values().sum::<usize>()
    }

    fn percentage(&self) -> f64 {
        100.0 * self.passed as f64 / self.counted().max(1) as f64
    }

    /// The target holds only for the whole suite.
    pub fn check(&self, suite: &Suite, is_whole: bool) -> Result<()> {
        ensure!(self.counted() > 0, "no test was run");
        ensure!(self.new_failures.is_empty(), "not all failures are known");
        ensure!(
            self.launches > 0 || !suite.launches_kernels,
            "no kernel was launched through our driver"
        );
        ensure!(
            !is_whole || self.percentage() >= f64::from(suite.target),
            "under {}% of the tests passed",
            suite.target
        );
        Ok(())
    }
}

impl fmt::Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (cause, count) in &self.not_counted {
            writeln!(f, "{count:>5} not counted: {cause}")?;
        }
        for (cause, count) in &self.known_failures {
            writeln!(f, "{count:>5} known to fail: {cause}")?;
        }
        for test in &self.recovered {
            writeln!(f, "Listed as a failure, but passed: {test}")?;
        }
        for (test, reason) in &self.new_failures {
            writeln!(f, "New failure: {test}: {reason}")?;
        }
        let Self {
            passed,
            launches,
            seconds,
            ..
        } = self;
        let (counted, percentage) = (self.counted(), self.percentage());
        write!(f, "{passed} of {counted} tests passed ({percentage:.1}%), ")?;
        write!(f, "with {launches} kernel launches, in {seconds:.0} s")
    }
}
