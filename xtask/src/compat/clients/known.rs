//! A suite's `known-failures.toml`, and what it makes of a result.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use serde::Deserialize;
use wildmatch::WildMatch;

use super::journal::{Outcome, TestResult};

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
pub struct Known {
    /// Tests that fail or are skipped because of us.
    failure: Vec<Entry>,
    /// Tests that NVIDIA's driver with one `sm_80` GPU would skip too.
    skip: Vec<Entry>,
}

/// Applies to a test whose name or reason fits one of the patterns, in which `*` is any text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    cause: String,
    #[serde(default)]
    tests: Vec<String>,
    #[serde(default)]
    reasons: Vec<String>,
}

#[derive(PartialEq, Debug)]
pub enum Judgement<'a> {
    Passed,
    /// It passed, but is listed as a failure.
    Recovered,
    KnownFailure(&'a str),
    NewFailure,
    NotCounted(&'a str),
}

impl Judgement<'_> {
    pub fn is_unexpected(&self) -> bool {
        *self == Self::NewFailure
    }
}

impl Known {
    pub fn read(path: &Path) -> Result<Self> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            text => text?,
        };
        toml::from_str(&text).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn judge(&self, test: &str, result: &TestResult) -> Judgement<'_> {
        let failure = cause(&self.failure, test, &result.reason);
        let skip = cause(&self.skip, test, &result.reason);
        match (result.outcome, failure, skip) {
            (Outcome::Passed, None, _) => Judgement::Passed,
            (Outcome::Passed, Some(_), _) => Judgement::Recovered,
            (_, Some(cause), _) => Judgement::KnownFailure(cause),
            (Outcome::Disowned, ..) => Judgement::NotCounted("The client expects them to fail"),
            (Outcome::Skipped, _, Some(cause)) => Judgement::NotCounted(cause),
            (Outcome::Skipped | Outcome::Failed, ..) => Judgement::NewFailure,
        }
    }
}

fn cause<'a>(entries: &'a [Entry], test: &str, reason: &str) -> Option<&'a str> {
    let fits =
        |patterns: &[String], text| patterns.iter().any(|it| WildMatch::new(it).matches(text));
    let applies = |entry: &&Entry| fits(&entry.tests, test) || fits(&entry.reasons, reason);
    Some(&entries.iter().find(applies)?.cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listed_skip_leaves_the_count() {
        let list = "failure = [{ cause = 'ours', tests = ['a.py::*'] }]
                    skip = [{ cause = 'theirs', reasons = ['needs sm_9*'] }]";
        let known: Known = toml::from_str(list).unwrap();
        let judge = |test, outcome, reason: &str| {
            let result = TestResult {
                outcome,
                reason: reason.into(),
                seconds: 0.0,
                launches: 0,
            };
            known.judge(test, &result)
        };
        assert_eq!(
            judge("b.py::x", Outcome::Skipped, "needs sm_90"),
            Judgement::NotCounted("theirs")
        );
        assert_eq!(
            judge("b.py::x", Outcome::Failed, "needs sm_90"),
            Judgement::NewFailure
        );
        assert_eq!(
            judge("b.py::x", Outcome::Skipped, "no pools"),
            Judgement::NewFailure
        );
        assert_eq!(
            judge("a.py::x", Outcome::Skipped, "no pools"),
            Judgement::KnownFailure("ours")
        );
        assert_eq!(judge("a.py::x", Outcome::Passed, ""), Judgement::Recovered);
    }
}
