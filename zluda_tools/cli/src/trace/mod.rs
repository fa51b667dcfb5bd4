//! `zluda trace`: reads the tracer's logs. `docs/tracing.md` has their format.

mod log;
mod perfetto;
mod text;

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use log::Log;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `zluda_with --dump` has filled, or one log
    #[arg(value_name = "DUMP")]
    path: PathBuf,
    /// Only the calls that failed or never returned, and the driver's messages
    #[arg(long)]
    failed: bool,
    /// Write a trace that Perfetto opens, and show nothing
    #[arg(long, value_name = "FILE", conflicts_with = "failed")]
    perfetto: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let logs = open_logs(&arguments.path)?;
    match &arguments.perfetto {
        Some(path) => {
            let is_log = path.is_file() && Log::open(path).is_ok();
            ensure!(!is_log, "{path:?} is a log; export to another file");
            let export = || perfetto::write(logs, BufWriter::new(File::create(path)?));
            export().with_context(|| format!("cannot export to {path:?}"))
        }
        None => text::write(logs, arguments.failed, BufWriter::new(out)),
    }
}

/// In the order in which their processes made their first calls.
fn open_logs(path: &Path) -> Result<Vec<Log>> {
    if !path.is_dir() {
        return Ok(vec![Log::open(path)?]);
    }
    let mut logs = Vec::new();
    for entry in fs::read_dir(path).with_context(|| format!("cannot read {path:?}"))? {
        let file = entry?.path();
        if file.is_file() && file.extension().is_some_and(|it| it == "jsonl") {
            // A process that met a full disk must not hide the others.
            match Log::open(&file) {
                Ok(log) => logs.push(log),
                Err(error) => _ = writeln!(std::io::stderr(), "zluda: {error:#}"),
            }
        }
    }
    ensure!(
        !logs.is_empty(),
        "{path:?} has no log; a process writes one at its first call to the driver"
    );
    logs.sort_by_key(|log| log.header.unix_microseconds);
    Ok(logs)
}
