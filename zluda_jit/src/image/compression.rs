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

    /// The first `length` bytes, without the rest. It is for [`Self::expand`] to name any damage.
    pub(super) fn head(self, compressed: &[u8], length: usize) -> Option<Vec<u8>> {
        match self {
            Self::Lz4 => lz4_head(compressed, length),
            Self::Zstd => {
                let mut head = vec![0; length];
                let mut decoder = zstd::Decoder::with_buffer(compressed).ok()?;
                decoder.read_exact(&mut head).ok()?;
                Some(head)
            }
        }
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

/// lz4_flex cannot stop early. Each sequence is a token, literals, and a match that lies some way back.
fn lz4_head(block: &[u8], length: usize) -> Option<Vec<u8>> {
    let (mut bytes, mut head) = (block.iter().copied(), Vec::new());
    loop {
        let token = bytes.next()?;
        let literals = lz4_length(token >> 4, &mut bytes)?;
        head.extend(bytes.by_ref().take(literals.min(length - head.len())));
        if head.len() == length {
            return Some(head);
        }
        let distance = u16::from_le_bytes([bytes.next()?, bytes.next()?]);
        let start = head.len().checked_sub(distance.into())?;
        let matched = 4 + lz4_length(token & 15, &mut bytes)?;
        for at in start..start + matched.min(length - head.len()) {
            head.push(*head.get(at)?);
        }
    }
}

/// A length goes on in further bytes for as long as each part has its greatest value.
fn lz4_length(nibble: u8, bytes: &mut impl Iterator<Item = u8>) -> Option<usize> {
    let (mut length, mut goes_on) = (usize::from(nibble), nibble == 15);
    while goes_on {
        let part = bytes.next()?;
        length += usize::from(part);
        goes_on = part == u8::MAX;
    }
    Some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_is_the_start_of_what_was_compressed() {
        let mut random = fastrand::Rng::with_seed(1);
        for alphabet in [1, 2, 5, 255] {
            let text = Vec::from_iter((0..1000).map(|_| random.u8(..alphabet)));
            for (compression, compressed) in [
                (Compression::Lz4, lz4_flex::block::compress(&text)),
                (Compression::Zstd, zstd::bulk::compress(&text, 3).unwrap()),
            ] {
                for length in 0..=text.len() + 1 {
                    let head = compression.head(&compressed, length);
                    assert_eq!(head.as_deref(), text.get(..length));
                }
            }
        }
    }

    #[test]
    fn a_match_outside_the_text_gives_no_head() {
        for distance in [0, 2] {
            let block = [0x1f, b'x', distance, 0, 100];
            assert_eq!(Compression::Lz4.head(&block, 64), None);
        }
    }
}
