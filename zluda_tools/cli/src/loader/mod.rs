//! What the system's loader would make of a program, found out without running anything.

mod binary;
mod search;

pub use binary::Binary;
pub use search::Search;
