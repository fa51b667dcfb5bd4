//! Starts pytest again and again until every test has a result, so a crash or a hang loses one test.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::journal::{Event, Journal, Outcome, TestResult};
use crate::compat::progress;
use crate::os;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Progress {
    done: usize,
    /// Unknown until the process has collected its tests.
    due: Option<usize>,
    running: Option<String>,
}

pub fn run(pytest: &mut Command, journal: &mut Journal, log: &Path, limit: Duration) -> Result<()> {
    let output = File::options().create(true).append(true).open(log)?;
    pytest.stdin(Stdio::null());
    pytest.stdout(output.try_clone()?).stderr(output);

    let mut progress = Progress::default();
    loop {
        let done_before = progress.done;
        progress.due = None;
        let ending = watch(pytest, journal, &mut progress, limit)?;
        if let Some(test) = progress.running.take() {
            let result = TestResult {
                outcome: Outcome::Failed,
                reason: ending.clone(),
                seconds: 0.0,
                launches: 0,
            };
            journal.add(&Event::Ended { test, result })?;
            progress.follow(journal)?;
        }
        if progress.due == Some(0) {
            return Ok(());
        }
        ensure!(
            progress.done > done_before,
            "pytest ran no test, and {ending}: see {}",
            log.display()
        );
    }
}

/// Runs one process, and says how it ended.
fn watch(
    pytest: &mut Command,
    journal: &mut Journal,
    progress: &mut Progress,
    limit: Duration,
) -> Result<String> {
    let mut child = pytest.spawn()?;
    let mut last_news = Instant::now();
    loop {
        let status = child.try_wait()?;
        if progress.follow(journal)? {
            last_news = Instant::now();
        }
        if let Some(status) = status {
            return Ok(format!("the process ended ({status})"));
        }
        if last_news.elapsed() > limit {
            os::kill_with_descendants(child.id());
            child.wait()?;
            return Ok("the time limit passed".into());
        }
        thread::sleep(POLL_INTERVAL);
    }
}

impl Progress {
    /// Gives whether anything has happened.
    fn follow(&mut self, journal: &mut Journal) -> Result<bool> {
        let news = journal.news()?;
        for event in &news {
            match event {
                Event::Collected { due, .. } => self.due = Some(*due),
                Event::Started { test } => self.running = Some(test.clone()),
                Event::Ended { .. } => {
                    let due = self.due.unwrap_or_default().saturating_sub(1);
                    (self.done, self.due, self.running) = (self.done + 1, Some(due), None);
                    progress::show("Tests", self.done, self.done + due);
                }
            }
        }
        Ok(!news.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stands in for pytest, with one test that crashes, one that hangs and one that passes.
    const WORKER: &str = r#"
        say() { echo "{\"event\":\"$1\",$2}" >> "$0"; }
        say collected "\"tests\":[\"a\",\"b\",\"c\"],\"due\":$((3 - $(grep -c '"ended"' "$0")))"
        grep -q '"test":"a"' "$0" || { say started '"test":"a"'; kill -SEGV $$; }
        grep -q '"test":"b"' "$0" || { say started '"test":"b"'; sleep 600; }
        say ended '"test":"c","outcome":"passed","reason":""'
    "#;

    #[test]
    fn a_crash_and_a_hang_lose_one_test_each() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::open(folder.path().join("journal")).unwrap();
        let mut worker = Command::new("sh");
        worker.args(["-c", WORKER]).arg(journal.path());
        let log = folder.path().join("log");
        run(&mut worker, &mut journal, &log, Duration::from_secs(5)).unwrap();

        let mut journal = Journal::open(journal.path().into()).unwrap();
        let reasons = Vec::from_iter(journal.results().map(|(_, result)| &result.reason));
        assert!(reasons[0].contains("SIGSEGV"), "{reasons:?}");
        assert_eq!(reasons[1..], ["the time limit passed", ""]);
        assert!(journal.is_complete());
        journal.forget(|test, _| test == "b").unwrap();
        assert!(!journal.is_complete());
    }
}
