//! How large an image may be. `docs/limits.md` states these to users.
//!
//! Each is held against what the headers say, before anything is read or decompressed.

use std::fmt;

use super::ImageError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    what: &'static str,
    most: u64,
}

impl Limit {
    /// A fat binary holds its code once for each GPU, and we read only one of the copies.
    pub const STORED_BYTES: Self = Self::new("bytes in a fat binary or cubin", 4 << 30);
    pub const MODULE_BYTES: Self = Self::new("bytes of decompressed code in a module", 256 << 20);
    pub const LINKED_BYTES: Self =
        Self::new("bytes in the linker's output", Self::MODULE_BYTES.most);
    /// A link holds all members of an archive in memory, though it may need few.
    pub const INPUT_BYTES: Self =
        Self::new("bytes of decompressed code in a linker's input", 1 << 30);
    pub const UNITS: Self = Self::new("translation units in a module or file", 1 << 16);

    const fn new(what: &'static str, most: u64) -> Self {
        Self { what, most }
    }

    pub const fn most(self) -> u64 {
        self.most
    }

    /// Gives `amount` back if it is allowed.
    pub(crate) fn check(self, amount: u64) -> Result<usize, ImageError> {
        let allowed = usize::try_from(amount).ok().filter(|_| amount <= self.most);
        allowed.ok_or(ImageError::PastLimit(self))
    }

    pub(crate) fn check_sum(self, parts: impl Iterator<Item = u64>) -> Result<(), ImageError> {
        self.check(parts.fold(0, u64::saturating_add)).map(drop)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.most, self.what)
    }
}
