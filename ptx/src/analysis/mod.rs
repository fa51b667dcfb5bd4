//! What passes can ask about a module. Nothing here changes one.
//!
//! [`call_graph`] is about the calls between functions, [`flow`] about the blocks of one, and
//! [`facts`] about the contents of its registers.

pub mod call_graph;
pub mod dominators;
pub mod effort;
pub mod facts;
pub mod flow;
pub mod lists;
pub mod origin;

use std::{collections::VecDeque, hash::Hash, iter};

use rustc_hash::FxHashSet;

/// `starts`, and all that repeated steps lead to from them.
pub fn closure<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut step: impl FnMut(T) -> I,
) -> FxHashSet<T> {
    let mut pending: Vec<_> = starts.into_iter().collect();
    let mut found = FxHashSet::default();
    while let Some(item) = pending.pop() {
        if found.insert(item) {
            pending.extend(step(item));
        }
    }
    found
}

/// As [`closure`], breadth first, and no further than it is asked.
pub fn nearest_first<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut step: impl FnMut(T) -> I,
) -> impl Iterator<Item = T> {
    let (mut pending, mut found) = (VecDeque::from_iter(starts), FxHashSet::default());
    let mut last = None;
    iter::from_fn(move || {
        pending.extend(last.into_iter().flat_map(&mut step));
        last = iter::from_fn(|| pending.pop_front()).find(|&it| found.insert(it));
        last
    })
}
