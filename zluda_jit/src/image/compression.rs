//! The two ways in which an entry of a fat binary can be compressed.

use std::io::Read;

#[derive(Debug, Clone, Copy)]
pub(super) enum Compression {
    /// One raw block, without a frame.
    Lz4,
    Zstd,
}

impl Compression {
    /// Gives exactly `size` bytes, or says why not.
    pub(super) fn expand(self, compressed: &[u8], size: usize) -> Result<Vec<u8>, String> {
        if size > compressed.len().saturating_mul(self.best_ratio()) {
            return Err(format!("{} bytes cannot hold {size}", compressed.len()));
        }
        let expanded = match self {
            Self::Lz4 => lz4_flex::block::decompress(compressed, size).map_err(|it| it.to_string()),
            // In one call, zstd works inside the output and allocates no window.
            Self::Zstd => zstd::bulk::decompress(compressed, size).map_err(|it| it.to_string()),
        }?;
        match expanded.len() {
            length if length == size => Ok(expanded),
            length => Err(format!("{length} bytes instead of {size}")),
        }
    }

    /// Up to `length` leading bytes, if they can be had without the rest.
    pub(super) fn head(self, compressed: &[u8], length: u64) -> Option<Vec<u8>> {
        let Self::Zstd = self else {
            return None;
        };
        let decoder = zstd::Decoder::with_buffer(compressed).ok()?;
        let mut head = Vec::new();
        decoder.take(length).read_to_end(&mut head).ok()?;
        Some(head)
    }

    /// What the format allows, so that no memory is allocated for a size that cannot be true.
    fn best_ratio(self) -> usize {
        match self {
            // Each further byte of a match's length adds at most this.
            Self::Lz4 => 255,
            // A block of four bytes repeats one of them up to 128 KiB.
            Self::Zstd => (128 << 10) / 4,
        }
    }
}
