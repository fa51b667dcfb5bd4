//! What passes can ask about a module. Nothing here changes one.
//!
//! [`call_graph`] is about the calls between functions, [`flow`] about the blocks of one, and
//! [`facts`] about the contents of its registers.

pub mod call_graph;
pub mod facts;
pub mod flow;

use std::hash::Hash;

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
