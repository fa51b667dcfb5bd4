//! The file through which the drivers in a program's processes tell `zluda_with` what they find.
//!
//! Each line is an [`Entry`] in JSON, appended with one write, so it outlives a crash.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Finding, Summary};

/// Names the journal, which must exist, and turns the sanitizer on.
pub const PATH_VARIABLE: &str = "ZLUDA_SANITIZE";
/// The [`Kind`](crate::Kind)s to leave out, separated by commas.
pub const IGNORE_VARIABLE: &str = "ZLUDA_SANITIZE_IGNORE";

/// Findings with one `key` are repeats of each other, in whatever process.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Process,
    Kernel,
    Finding { key: u64, finding: Box<Finding> },
    Repeat { key: u64, count: u64 },
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unreadable(#[from] io::Error),
    #[error("it is damaged: {0}")]
    Damaged(#[from] serde_json::Error),
}

/// It keeps no descriptor, which the program might close and get again for a file of its own.
pub struct Writer {
    path: PathBuf,
}

impl Writer {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let writer = Self { path };
        writer.file()?;
        Ok(writer)
    }

    fn file(&self) -> io::Result<File> {
        File::options().append(true).open(&self.path)
    }

    /// A failure removes the journal, so that a part of it cannot pass for a clean run.
    pub fn add(&self, entry: &Entry) -> io::Result<()> {
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        let written = zluda_files::without_size_signal(|| self.file()?.write_all(&line));
        written.inspect_err(|_| {
            if self.path.is_file() {
                let _ = fs::remove_file(&self.path);
            }
        })
    }
}

pub fn summarise(path: &Path) -> Result<Summary, Error> {
    let mut summary = Summary {
        version: Summary::VERSION,
        processes: 0,
        kernels: 0,
        findings: Vec::new(),
    };
    let (mut keys, mut counts) = (Vec::new(), HashMap::<u64, u64>::new());
    for line in BufReader::new(File::open(path)?).lines() {
        match serde_json::from_str(&line?)? {
            Entry::Process => summary.processes += 1,
            Entry::Kernel => summary.kernels += 1,
            Entry::Repeat { key, count } => *counts.entry(key).or_default() += count,
            Entry::Finding { key, finding } => {
                *counts.entry(key).or_default() += finding.count;
                if !keys.contains(&key) {
                    keys.push(key);
                    summary.findings.push(*finding);
                }
            }
        }
    }
    for (finding, key) in summary.findings.iter_mut().zip(keys) {
        finding.count = counts[&key];
    }
    Ok(summary)
}
