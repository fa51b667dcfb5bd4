//! The reasons for the latest failed calls, which a program can read or subscribe to.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

/// CUDA's limits, which let a buffer of 25,600 bytes take the whole log.
const MAX_ENTRIES: usize = 99;
const MAX_ENTRY_BYTES: usize = 255;

type Listener = Arc<dyn Fn(&str) + Send + Sync>;

struct Log {
    entries: VecDeque<String>,
    /// The number of the next entry.
    end: u32,
    listeners: Vec<(usize, Listener)>,
    last_listener: usize,
}

static LOG: Mutex<Log> = Mutex::new(Log {
    entries: VecDeque::new(),
    end: 0,
    listeners: Vec::new(),
    last_listener: 0,
});

/// Entries, each of which is one line.
pub struct Excerpt {
    pub entries: Vec<String>,
    /// Whether some that were asked for are gone.
    pub truncated: bool,
    pub end: u32,
}

pub fn record(message: &str) {
    thread_local!(static IN_LISTENER: Cell<bool> = const { Cell::new(false) });

    let line = message[..message.floor_char_boundary(MAX_ENTRY_BYTES)].replace('\n', " ");
    let mut log = LOG.lock();
    if log.entries.len() == MAX_ENTRIES {
        log.entries.pop_front();
    }
    log.entries.push_back(line + "\n");
    log.end = log.end.wrapping_add(1);
    let listeners = log.listeners.clone();
    drop(log);
    // A listener whose own call fails must not be called again for that.
    if !IN_LISTENER.replace(true) {
        listeners.iter().for_each(|(_, listener)| listener(message));
        IN_LISTENER.set(false);
    }
}

pub fn end() -> u32 {
    LOG.lock().end
}

pub fn since(start: u32) -> Excerpt {
    let log = LOG.lock();
    let (wanted, kept) = (log.end.wrapping_sub(start) as usize, log.entries.len());
    Excerpt {
        entries: log
            .entries
            .range(kept.saturating_sub(wanted)..)
            .cloned()
            .collect(),
        truncated: wanted > kept,
        end: log.end,
    }
}

/// Gives a number for [`unsubscribe`], which is never zero.
pub fn subscribe(listener: impl Fn(&str) + Send + Sync + 'static) -> usize {
    let mut log = LOG.lock();
    let number = log.last_listener + 1;
    log.last_listener = number;
    log.listeners.push((number, Arc::new(listener)));
    number
}

/// Whether there was such a listener.
pub fn unsubscribe(number: usize) -> bool {
    let listeners = &mut LOG.lock().listeners;
    let before = listeners.len();
    listeners.retain(|&(known, _)| known != number);
    listeners.len() < before
}
