//! A process's log, which its threads share.

mod file;

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{io, process, thread};

use file::LogFile;

pub struct Log {
    file: Mutex<LogFile>,
    /// After a failure nothing more is written, so that a log has no holes.
    has_ended: AtomicBool,
}

/// Where a line is.
#[derive(Default)]
pub struct Place(Range<u64>);

impl Log {
    /// An `exec`, or an earlier run, may have left a log with this process's id.
    pub fn create(folder: &Path) -> io::Result<Self> {
        let mut options = File::options();
        options.read(true).write(true).create_new(true);
        let (mut name, mut number) = (format!("calls-{}.jsonl", process::id()), 1_u64);
        let file = loop {
            match options.open(folder.join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                opened => break opened?,
            }
            name = format!("calls-{}-{number}.jsonl", process::id());
        };
        Ok(Self {
            file: LogFile::new(file).into(),
            has_ended: false.into(),
        })
    }

    /// Adds a line. It takes the place of the shorter line `replaced`, if that is still the last.
    pub fn append(&self, line: &[u8], replaced: Option<Place>) -> io::Result<Place> {
        let has_ended = || self.has_ended.load(Ordering::Relaxed);
        // Asked before the lock, which may be held for good, and again under it.
        let file = (!has_ended()).then(|| self.file.lock().unwrap_or_else(PoisonError::into_inner));
        let Some(mut file) = file.filter(|_| !has_ended()) else {
            return Ok(Place::default());
        };
        let start = match replaced {
            Some(Place(last)) if last.end == file.end() => last.start,
            _ => file.end(),
        };
        let written = file.write_from(start, line);
        written.inspect_err(|_| self.has_ended.store(true, Ordering::Relaxed))?;
        Ok(Place(start..file.end()))
    }

    /// Leaves the file as it should be found after the process. Exit handlers can still add lines.
    pub fn finish(&self) {
        // The lock's owner may never run again: Windows has ended the other threads by now, and a
        // signal handler that exits may have interrupted it.
        for _ in 0..100 {
            if let Ok(mut file) = self.file.try_lock() {
                return file.stop_mapping();
            }
            thread::sleep(Duration::from_millis(1));
        }
        self.has_ended.store(true, Ordering::Relaxed);
    }
}
