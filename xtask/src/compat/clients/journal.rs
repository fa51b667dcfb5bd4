//! A run's record on disk, which outlives crashes: one line of JSON for each event.
//!
//! `tests/clients/harness/journal.py` writes most of it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
    /// It failed, as the client itself expects.
    Disowned,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct TestResult {
    pub outcome: Outcome,
    pub reason: String,
    #[serde(default)]
    pub seconds: f64,
    #[serde(default)]
    pub launches: u64,
}

#[derive(Serialize, Deserialize, Clone)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// All the suite's tests, and how many of them this process is to run.
    Collected {
        tests: Vec<String>,
        due: usize,
    },
    Started {
        test: String,
    },
    Ended {
        test: String,
        #[serde(flatten)]
        result: TestResult,
    },
}

pub struct Journal {
    path: PathBuf,
    file: File,
    /// The start of a line that is still being written.
    partial: Vec<u8>,
    tests: Vec<String>,
    results: BTreeMap<String, TestResult>,
}

impl Journal {
    pub fn open(path: PathBuf) -> Result<Self> {
        let mut journal = Self {
            file: File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(&path)?,
            path,
            partial: Vec::new(),
            tests: Vec::new(),
            results: BTreeMap::new(),
        };
        journal.news()?;
        Ok(journal)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The events since the last call. A line that is none costs only a test's repetition.
    pub fn news(&mut self) -> Result<Vec<Event>> {
        self.file.read_to_end(&mut self.partial)?;
        let whole = self.partial.iter().rposition(|&byte| byte == b'\n');
        let lines = Vec::from_iter(self.partial.drain(..whole.map_or(0, |end| end + 1)));
        let lines = lines.split(|&byte| byte == b'\n');
        let events = Vec::from_iter(lines.filter_map(|line| serde_json::from_slice(line).ok()));
        for event in events.clone() {
            match event {
                Event::Collected { tests, .. } => self.tests = tests,
                Event::Started { .. } => {}
                Event::Ended { test, result } => drop(self.results.insert(test, result)),
            }
        }
        Ok(events)
    }

    pub fn add(&self, event: &Event) -> Result<()> {
        // A handle of its own leaves our place for reading where it is.
        let mut file = File::options().append(true).open(&self.path)?;
        Ok(writeln!(file, "{}", serde_json::to_string(event)?)?)
    }

    /// Drops results, so that their tests run again.
    pub fn forget(&mut self, stale: impl Fn(&str, &TestResult) -> bool) -> Result<()> {
        let results = self.results.clone().into_iter();
        let kept = results.filter(|(test, result)| !stale(test, result));
        let mut text = String::new();
        let (tests, due) = (self.tests.clone(), 0);
        let ended = kept.map(|(test, result)| Event::Ended { test, result });
        for event in [Event::Collected { tests, due }].into_iter().chain(ended) {
            text += &(serde_json::to_string(&event)? + "\n");
        }
        fs::write(&self.path, text)?;
        *self = Self::open(self.path.clone())?;
        Ok(())
    }

    pub fn is_complete(&self) -> bool {
        self.results().count() == self.tests.len()
    }

    /// The results of the tests that the suite has now.
    pub fn results(&self) -> impl Iterator<Item = (&str, &TestResult)> {
        let result = |test| self.results.get_key_value(test);
        let results = self.tests.iter().filter_map(result);
        results.map(|(test, result)| (test.as_str(), result))
    }
}
