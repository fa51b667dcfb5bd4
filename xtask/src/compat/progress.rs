//! Long runs of jobs on all cores, with a count of those that are done.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

pub fn map<T: Sync, R: Send>(
    title: &str,
    items: &[T],
    job: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let done = AtomicUsize::new(0);
    // Jobs differ a thousandfold in length, so none is bundled with another.
    let results = items.par_iter().with_max_len(1).map(|item| {
        let result = job(item);
        show(title, done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
        result
    });
    results.collect()
}

/// A terminal gets one line that changes, and a log a line for each tenth.
pub fn show(title: &str, done: usize, total: usize) {
    if io::stderr().is_terminal() {
        let end = if done == total { "\n" } else { "" };
        eprint!("\r{title}, {done} of {total}{end}");
    } else if 10 * done / total != 10 * (done - 1) / total {
        eprintln!("{title}, {done} of {total}");
    }
}
