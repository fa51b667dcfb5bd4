//! A log for people: one line for each call.

use std::{io::Write, time::Duration};

use anyhow::Result;
use serde_json::value::RawValue;
use zluda_findings::Printable;

use super::log::{Header, Log, Members, Record};

pub fn write(logs: Vec<Log>, only_failed: bool, mut out: impl Write) -> Result<()> {
    for log in logs {
        let Header {
            pid,
            program,
            driver,
            ..
        } = &log.header;
        writeln!(
            out,
            "{}",
            Printable(format!("process {pid}: {program}, on {driver}"))
        )?;
        log.visit(|record| {
            if !(only_failed && record.is_success()) {
                let (seconds, thread) = (record.time as f64 / 1e9, record.thread);
                writeln!(
                    out,
                    "{seconds:>10.6} [{thread}] {}",
                    Printable(describe(record))
                )?;
            }
            Ok(())
        })?;
    }
    Ok(out.flush()?)
}

fn describe(record: &Record) -> String {
    let Some(call) = &record.call else {
        return format!("driver: {}", record.message.as_deref().unwrap_or_default());
    };
    let mut line = format!("{call}({})", assignments(&record.args).join(", "));
    line += &match &record.result {
        Some(result) => format!(" = {}", bare(result)),
        None => " never returned".to_owned(),
    };
    let remarks = [
        ("kernel", &record.kernel),
        ("saved", &record.saved),
        ("note", &record.note),
    ];
    let remarks = remarks.map(|(name, text)| Some(format!("{name}={}", text.as_ref()?)));
    for part in assignments(&record.out)
        .into_iter()
        .chain(remarks.into_iter().flatten())
    {
        line += &format!(", {part}");
    }
    if let Some(duration) = record.duration {
        line += &format!(" <{:.1?}>", Duration::from_nanos(duration));
    }
    line
}

fn assignments(members: &Members) -> Vec<String> {
    let assignment = |(name, value): &(_, Box<_>)| format!("{name}={}", bare(value));
    members.0.iter().map(assignment).collect()
}

/// An address or a constant goes without its quotes.
fn bare(value: &RawValue) -> &str {
    let inside = value
        .get()
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'));
    let is_word = |it: &&str| {
        it.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let word = inside
        .filter(is_word)
        .filter(|it| it.starts_with("0x") || it.starts_with("CU"));
    word.unwrap_or(value.get())
}
