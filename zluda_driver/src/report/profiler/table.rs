//! The profile as text. `docs/tracing.md` explains the columns.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{env, process};

use super::Row;
use crate::report::demangle::demangled;

struct Column {
    heading: &'static str,
    /// A column in which no row has a value is left out.
    value: fn(&Row) -> Option<String>,
}

const fn column(heading: &'static str, value: fn(&Row) -> Option<String>) -> Column {
    Column { heading, value }
}

const COLUMNS: [Column; 9] = [
    column("launches", |row| Some(row.launches.to_string())),
    column("time/ms", |row| {
        (row.timed_launches > 0).then(|| milliseconds(row.time))
    }),
    column("compile/ms", |row| {
        let compiled = row.origins.iter().filter(|origin| !origin.was_cached);
        Some(milliseconds(compiled.map(|origin| origin.duration).sum()))
    }),
    column("cached", |row| {
        let hits = row.origins.iter().filter(|origin| origin.was_cached);
        Some(format!("{}/{}", hits.count(), row.origins.len()))
    }),
    column("vgprs", |row| Some(row.resources.vgprs.to_string())),
    column("sgprs", |row| Some(row.resources.sgprs.to_string())),
    column("spills", |row| {
        Some((row.resources.vgpr_spills + row.resources.sgpr_spills).to_string())
    }),
    column("instructions", |row| {
        let count = row.tally.wave_instructions.load(Relaxed);
        (count > 0).then(|| count.to_string())
    }),
    column("lanes", |row| {
        let [active, all] = [&row.tally.active_lanes, &row.tally.lanes].map(|it| it.load(Relaxed));
        (all > 0).then(|| format!("{:.1}%", 100.0 * active as f64 / all as f64))
    }),
];

pub(super) fn render(rows: &[Row]) -> String {
    let program = env::current_exe().unwrap_or_default();
    let program = program.file_name().unwrap_or_default();
    let title = format!("zluda: profile of {program:?}, process {}", process::id());
    let mut rows = Vec::from_iter(rows.iter().filter(|row| row.launches > 0));
    if rows.is_empty() {
        return title + ": no kernel was launched\n";
    }
    rows.sort_by_key(|row| Reverse(row.time));

    let mut lines = vec![String::new(); 1 + rows.len()];
    for Column { heading, value } in COLUMNS {
        let values = Vec::from_iter(rows.iter().map(|row| value(row)));
        if let Some(widest) = values.iter().flatten().map(String::len).max() {
            let cells = values.iter().map(|value| value.as_deref().unwrap_or("-"));
            for (line, cell) in lines.iter_mut().zip([heading].into_iter().chain(cells)) {
                *line += &format!("{cell:>0$}  ", widest.max(heading.len()));
            }
        }
    }
    let names = rows.iter().map(|row| demangled(&row.resources.name));
    let mut text = title + "\n";
    for (line, name) in lines
        .into_iter()
        .zip(["kernel".to_owned()].into_iter().chain(names))
    {
        text += &format!("{line}{name}\n");
    }
    let untimed: u64 = rows
        .iter()
        .map(|row| row.launches - row.timed_launches)
        .sum();
    if untimed > 0 {
        text += &format!(
            "Launches that faulted or were never waited for, and so have no time: {untimed}\n"
        );
    }
    text
}

fn milliseconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64() * 1e3)
}
