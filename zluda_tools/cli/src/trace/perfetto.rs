//! Logs in Chrome's Trace Event Format, which Perfetto opens: a track for each thread, and on it a
//! slice for each call.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::log::{Log, Record};

/// Times are in microseconds.
#[derive(Serialize)]
struct Event<'a> {
    name: &'a str,
    #[serde(rename = "cat")]
    category: &'static str,
    #[serde(flatten)]
    phase: Phase,
    #[serde(rename = "ts")]
    start: f64,
    pid: u32,
    tid: u32,
    args: &'a Record,
}

#[derive(Serialize)]
#[serde(tag = "ph")]
enum Phase {
    #[serde(rename = "X")]
    Complete { dur: f64 },
    /// With no end, it lasts as long as the trace.
    #[serde(rename = "B")]
    Begin,
    #[serde(rename = "i")]
    Instant,
}

/// The first log's start is time zero.
pub fn write(logs: Vec<Log>, mut out: impl Write) -> Result<()> {
    let origin = logs.first().map_or(0, |log| log.header.unix_microseconds);
    out.write_all(br#"{"displayTimeUnit":"ns","traceEvents":["#)?;
    for (index, log) in logs.iter().enumerate() {
        let (pid, program) = (log.header.pid, &log.header.program);
        let process =
            json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": program}});
        write!(out, "{}\n{process}", if index == 0 { "" } else { "," })?;
        let offset = (log.header.unix_microseconds - origin) as f64;
        log.visit(|record| {
            out.write_all(b",\n")?;
            Ok(serde_json::to_writer(
                &mut out,
                &Event::of(record, pid, offset),
            )?)
        })?;
    }
    out.write_all(b"\n]}\n")?;
    Ok(out.flush()?)
}

impl<'a> Event<'a> {
    fn of(record: &'a Record, pid: u32, offset: f64) -> Self {
        let microseconds = |nanoseconds| nanoseconds as f64 / 1e3;
        Self {
            name: record.call.as_deref().unwrap_or("driver's message"),
            category: if record.is_success() {
                "cuda"
            } else {
                "failure"
            },
            phase: match record.duration.map(microseconds) {
                Some(dur) => Phase::Complete { dur },
                None if record.never_returned() => Phase::Begin,
                None => Phase::Instant,
            },
            start: offset + microseconds(record.time),
            pid,
            tid: record.thread,
            args: record,
        }
    }
}
