//! How large an image may be. `docs/limits.md` states these.
//!
//! Each is held against what the headers say, before anything is read or decompressed.

pub use ptx_parser::limits::{Exceeded, Limit};
use ptx_parser::limits::{TEXT, bytes, count};

/// Libraries and archives hold many modules.
pub const FILE: Limit = bytes(16 << 30, "a file");
/// A fat binary holds its code once for each GPU, and we read only one of the copies.
pub const STORED: Limit = bytes(4 << 30, "a fat binary or cubin");
pub const EXPANDED: Limit = bytes(TEXT.most, "a module's decompressed code");
pub const LINKED: Limit = bytes(TEXT.most, "the linker's output");
/// A link holds all members of an archive in memory, though it may need few.
pub const LINKER_INPUT: Limit = bytes(1 << 30, "the decompressed code in one input of a link");
pub const UNITS: Limit = count(1 << 16, "translation units", "a module or file");

/// Gives `amount` back if it is allowed. Every limit here fits a `usize`.
pub(super) fn within(limit: Limit, amount: u64) -> Result<usize, Exceeded> {
    limit.check(amount).map(|()| amount as usize)
}

/// A sum of sizes that headers state.
pub(crate) fn total(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}
