//! Messages on stderr, at the level that `ZLUDA_LOG` names.

use std::io::Write;
use std::sync::Once;

use log::{Level, LevelFilter, Log, Metadata, Record};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::settings;

/// Bounds the memory of [`is_repeat`]. Past it, a new warning may appear more than once.
const REMEMBERED_WARNINGS: usize = 1024;

pub fn init() {
    static INIT: Once = Once::new();
    INIT.call_once(|| {
        // Only a second logger could fail, and this library has its own copy of `log`.
        let _ = log::set_logger(&Stderr);
        log::set_max_level(LevelFilter::Warn);
        match settings::variable("ZLUDA_LOG").as_str() {
            "" => {}
            name => match name.parse() {
                Ok(level) => log::set_max_level(level),
                Err(_) => log::warn!(
                    "ZLUDA_LOG is `{name}`, but must be off, error, warn, info, debug or trace"
                ),
            },
        }
    });
}

struct Stderr;

impl Log for Stderr {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record) {
        let line = format!("zluda: {}\n", record.args());
        if log::max_level() > Level::Info || !is_repeat(&line) {
            // One write keeps the lines of threads apart. A closed stderr is not our concern.
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}

/// Keeps a program that ignores an error in a loop from flooding its terminal.
fn is_repeat(line: &str) -> bool {
    static SEEN: Mutex<FxHashSet<String>> = Mutex::new(FxHashSet::with_hasher(FxBuildHasher));
    let mut seen = SEEN.lock();
    let repeat = seen.contains(line);
    if !repeat && seen.len() < REMEMBERED_WARNINGS {
        seen.insert(line.to_owned());
    }
    repeat
}
