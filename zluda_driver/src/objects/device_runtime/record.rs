//! Reads the words and strings of one record.

use std::ffi::CStr;

/// A read past the end gives None: a thread may have changed a string while another sent it.
pub struct Record<'a>(&'a [u8]);

impl<'a> Record<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn word(&mut self) -> Option<u64> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u64::from_le_bytes(*word))
    }

    pub fn string(&mut self) -> Option<&'a CStr> {
        let string = CStr::from_bytes_until_nul(self.0).ok()?;
        let padded = (string.count_bytes() + 1).next_multiple_of(size_of::<u64>());
        self.0 = self.0.get(padded..)?;
        Some(string)
    }
}
