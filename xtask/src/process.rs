//! Running other programs, with errors that say which one failed and how.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Tells the user what happens next.
pub fn announce(step: impl AsRef<str>) {
    eprintln!("==> {}", step.as_ref());
}

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

pub trait Run {
    /// Runs with our own streams, and fails unless the program succeeds.
    fn run(&mut self) -> Result<()>;

    /// Gives what the program prints. If it fails, the error holds its stderr.
    fn read(&mut self) -> Result<String>;

    /// Runs a program that may hang. Its output stays in `LOG.stdout` and `LOG.stderr`.
    fn run_logged(&mut self, log: &Path, limit: Duration) -> Result<Printed>;

    /// As [`Self::run_logged`], but gives any status, or none if the program had to be ended.
    fn status_logged(&mut self, log: &Path, limit: Duration) -> Result<Option<ExitStatus>>;

    /// Whether the program exists and succeeds. Shows nothing.
    fn succeeds(&mut self) -> bool {
        self.read().is_ok()
    }

    /// The command line, for messages.
    fn line(&self) -> String;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", self.line());
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.output().with_context(|| cannot_start(self))?;
        let (status, stderr) = (output.status, String::from_utf8_lossy(&output.stderr));
        ensure!(
            status.success(),
            "`{}` failed ({status})\n{stderr}",
            self.line()
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn run_logged(&mut self, log: &Path, limit: Duration) -> Result<Printed> {
        let status = self.status_logged(log, limit)?;
        let status =
            status.with_context(|| format!("`{}` did not end within {limit:?}", self.line()))?;
        let text = |name| {
            fs::read(log.with_added_extension(name))
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        let (stdout, stderr) = (text("stdout")?, text("stderr")?);
        ensure!(
            status.success(),
            "`{}` failed ({status})\n{stderr}",
            self.line()
        );
        Ok(Printed { stdout, stderr })
    }

    fn status_logged(&mut self, log: &Path, limit: Duration) -> Result<Option<ExitStatus>> {
        self.stdin(Stdio::null());
        self.stdout(File::create(log.with_added_extension("stdout"))?);
        self.stderr(File::create(log.with_added_extension("stderr"))?);
        let mut child = self.spawn().with_context(|| cannot_start(self))?;

        let deadline = Instant::now() + limit;
        loop {
            match child.try_wait()? {
                Some(status) => return Ok(Some(status)),
                None if Instant::now() < deadline => thread::sleep(POLL_INTERVAL),
                None => {
                    // A launcher or cargo would leave the program that hangs running.
                    #[cfg(unix)]
                    crate::os::kill_with_descendants(child.id());
                    child.kill()?;
                    child.wait()?;
                    return Ok(None);
                }
            }
        }
    }

    fn line(&self) -> String {
        let words = [self.get_program()].into_iter().chain(self.get_args());
        Vec::from_iter(words.map(|word| word.to_string_lossy())).join(" ")
    }
}

/// The names of the tests that a command would run, which must end in a test program's arguments.
pub fn list_tests(command: &mut Command) -> Result<Vec<String>> {
    let list = command.arg("--list").read()?;
    let tests = list.lines().filter_map(|line| line.strip_suffix(": test"));
    let tests = Vec::from_iter(tests.map(str::to_owned));
    ensure!(!tests.is_empty(), "`{}` lists no tests", command.line());
    Ok(tests)
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Result<Printed> {
        let folder = tempfile::tempdir()?;
        let log = folder.path().join("log");
        Command::new("sh")
            .args(["-c", script])
            .run_logged(&log, limit)
    }

    #[test]
    fn a_failure_carries_its_status_and_stderr() {
        let result = shell("echo broken >&2; exit 3", Duration::from_secs(600));
        let error = result.err().unwrap().to_string();
        assert!(
            error.ends_with("failed (exit status: 3)\nbroken\n"),
            "{error}"
        );
    }

    #[test]
    fn a_program_that_hangs_is_ended() {
        let error = shell("exec sleep 600", Duration::ZERO).err().unwrap();
        assert!(error.to_string().contains("did not end"), "{error}");
    }

    #[test]
    fn the_children_of_a_program_that_hangs_are_ended_too() {
        let folder = tempfile::tempdir().unwrap();
        let (log, pipe) = (folder.path().join("log"), folder.path().join("pipe"));
        Command::new("mkfifo").arg(&pipe).run().unwrap();
        let mut parent = Command::new("sh");
        parent.args(["-c", "(sleep 60; echo alive) > \"$0\" & wait"]);
        parent.arg(&pipe);
        // The pipe ends when the last process that can write to it does.
        let reader = thread::spawn(move || fs::read_to_string(pipe).unwrap());
        let status = parent.status_logged(&log, Duration::from_secs(2)).unwrap();
        // Frees a reader that still waits for a child which never got as far as the pipe.
        let mut both_ends = File::options();
        both_ends.read(true).write(true);
        drop(both_ends.open(folder.path().join("pipe")).unwrap());
        assert_eq!((status, &*reader.join().unwrap()), (None, ""));
    }
}
