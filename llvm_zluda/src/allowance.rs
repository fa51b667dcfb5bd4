//! Keeps the work of reading an object file in proportion to its size.
//!
//! Any number of sections can cover the same bytes, and any number of symbols can share one long
//! name. A reader that follows them all takes time and memory quadratic in the size of the file.

use std::cell::Cell;

/// Sound files share some bytes too: one name can be the tail of several.
const PASSES: usize = 8;

/// How many more bytes a file's tables may lead its reader to.
#[derive(Debug)]
pub struct Allowance(Cell<usize>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("its sections or names overlap many times over")]
pub struct Overlapping;

impl Allowance {
    pub fn of(file: &[u8]) -> Self {
        Self(Cell::new(file.len().saturating_mul(PASSES)))
    }

    /// Counts a part of the file as read.
    pub fn take<'a>(&self, part: &'a [u8]) -> Result<&'a [u8], Overlapping> {
        self.spend(part.len()).map(|()| part)
    }

    pub fn spend(&self, bytes: usize) -> Result<(), Overlapping> {
        let left = self.0.get().checked_sub(bytes).ok_or(Overlapping)?;
        self.0.set(left);
        Ok(())
    }
}
