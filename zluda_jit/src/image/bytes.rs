//! Reading little-endian fields, with every offset checked.

use super::ImageError;

#[derive(Debug, Clone, Copy)]
pub(super) struct Fields<'a> {
    bytes: &'a [u8],
    /// What the bytes are, for errors.
    what: &'static str,
}

impl<'a> Fields<'a> {
    pub(super) fn new(bytes: &'a [u8], what: &'static str) -> Self {
        Self { bytes, what }
    }

    pub(super) fn slice(self, offset: u64, length: u64) -> Result<&'a [u8], ImageError> {
        let slice = || {
            let rest = self.bytes.get(usize::try_from(offset).ok()?..)?;
            rest.get(..usize::try_from(length).ok()?)
        };
        slice().ok_or_else(|| {
            ImageError::malformed(format!(
                "{} has {} bytes, too few for {length} at offset {offset}",
                self.what,
                self.bytes.len()
            ))
        })
    }

    pub(super) fn u16(self, offset: u64) -> Result<u16, ImageError> {
        self.array(offset).map(u16::from_le_bytes)
    }

    pub(super) fn u32(self, offset: u64) -> Result<u32, ImageError> {
        self.array(offset).map(u32::from_le_bytes)
    }

    pub(super) fn u64(self, offset: u64) -> Result<u64, ImageError> {
        self.array(offset).map(u64::from_le_bytes)
    }

    fn array<const N: usize>(self, offset: u64) -> Result<[u8; N], ImageError> {
        let mut array = [0; N];
        array.copy_from_slice(self.slice(offset, N as u64)?);
        Ok(array)
    }
}

pub(super) fn without_final_nuls(text: &[u8]) -> &[u8] {
    let padding = text.iter().rev().take_while(|&&byte| byte == 0).count();
    &text[..text.len() - padding]
}
