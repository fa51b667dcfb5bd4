//! What the program may use of an allocation, and which of those bytes have been written.

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use hip_sys::sim::{Object, ObjectKind};

use super::Buffer;

const WORD_BITS: u64 = u64::BITS as u64;

/// Whatever orders the accesses to a byte orders those to its bit, so none needs an order of its own.
pub struct Watch {
    usable: AtomicU64,
    is_freed: AtomicBool,
    /// A bit for each byte, unless the host can write them unseen.
    bits: Option<Buffer>,
    /// Spares a look at the bits.
    is_all_written: AtomicBool,
}

impl Watch {
    /// Keeps track of the writes to `tracked` bytes. `None` if the host has too little memory.
    pub fn new(tracked: Option<u64>) -> Option<Self> {
        let bits = match tracked.map(|bytes| bytes.div_ceil(WORD_BITS) as usize) {
            Some(words) => Some(Buffer::zeroed(words * size_of::<u64>(), size_of::<u64>())?),
            None => None,
        };
        Some(Self {
            usable: AtomicU64::new(0),
            is_freed: AtomicBool::new(false),
            bits,
            is_all_written: AtomicBool::new(true),
        })
    }

    /// Starts a new life of so many unwritten bytes.
    pub fn renew(&self, bytes: u64) {
        let used = self.usable.swap(bytes, Relaxed).div_ceil(WORD_BITS);
        for word in self.words().iter().take(used as usize) {
            word.store(0, Relaxed);
        }
        self.is_freed.store(false, Relaxed);
        self.is_all_written.store(self.bits.is_none(), Relaxed);
    }

    pub fn free(&self) {
        self.is_freed.store(true, Relaxed);
    }

    #[inline(always)]
    pub fn as_object(&self, address: u64) -> Object {
        Object {
            address,
            bytes: self.usable.load(Relaxed),
            kind: match self.is_freed.load(Relaxed) {
                true => ObjectKind::FreedAllocation,
                false => ObjectKind::Allocation,
            },
        }
    }

    #[inline(always)]
    pub fn is_all_written(&self) -> bool {
        self.is_all_written.load(Relaxed)
    }

    /// A bit for each byte from `offset` to the next multiple of 64.
    #[inline(always)]
    pub fn written(&self, offset: u64) -> u64 {
        let word = self.words().get((offset / WORD_BITS) as usize);
        word.map_or(u64::MAX, |word| word.load(Relaxed)) >> (offset % WORD_BITS)
    }

    /// Notes aligned writes of up to 32 bytes. Neighbours share one update.
    #[inline(always)]
    pub fn write_each(&self, offsets: impl Iterator<Item = u64>, bytes: u32) {
        let (mut index, mut bits) = (0, 0);
        for offset in offsets {
            if offset / WORD_BITS != index {
                self.set(index, bits);
                (index, bits) = (offset / WORD_BITS, 0);
            }
            bits |= ((1 << bytes) - 1) << (offset % WORD_BITS);
        }
        self.set(index, bits);
    }

    pub fn write(&self, range: Range<u64>) {
        if range.start == 0 && range.end >= self.usable.load(Relaxed) {
            self.is_all_written.store(true, Relaxed);
        } else if !self.is_all_written() {
            pieces(range).for_each(|(index, bits)| self.set(index, bits));
        }
    }

    /// Makes the bytes of `range` as written as those that they are copied from, at `start` in `source`.
    pub fn copy(&self, range: Range<u64>, source: &Self, start: u64) {
        let is_whole = |(index, bits)| source.written(index * WORD_BITS) & bits == bits;
        if source.is_all_written() || pieces(start..start + (range.end - range.start)).all(is_whole)
        {
            return self.write(range);
        }
        if self.is_all_written() && self.bits.is_some() {
            let usable = 0..self.usable.load(Relaxed);
            pieces(usable).for_each(|(index, bits)| self.set(index, bits));
            self.is_all_written.store(false, Relaxed);
        }
        let mut from = start;
        for (index, bits) in pieces(range) {
            let in_first_word = (WORD_BITS - from % WORD_BITS) as u32;
            let next = source.written(from + u64::from(in_first_word));
            let copied = source.written(from) | next.unbounded_shl(in_first_word);
            let copied = copied << bits.trailing_zeros() & bits;
            if let Some(word) = self.words().get(index as usize) {
                word.update(Relaxed, Relaxed, |old| old & !bits | copied);
            }
            from += u64::from(bits.count_ones());
        }
    }

    #[inline(always)]
    fn set(&self, index: u64, bits: u64) {
        if let Some(word) = self.words().get(index as usize)
            && word.load(Relaxed) & bits != bits
        {
            word.fetch_or(bits, Relaxed);
        }
    }

    #[inline(always)]
    fn words(&self) -> &[AtomicU64] {
        self.bits.as_ref().map_or(&[], |bits| {
            // SAFETY: the buffer is aligned and initialised, and is only ever seen as these atomics.
            unsafe {
                std::slice::from_raw_parts(bits.start().cast(), bits.len() / size_of::<u64>())
            }
        })
    }
}

/// The index of each word that has bits of `range`, and those bits.
fn pieces(Range { start, end }: Range<u64>) -> impl Iterator<Item = (u64, u64)> {
    (start / WORD_BITS..end.div_ceil(WORD_BITS)).map(move |index| {
        let from = |bound: u64| {
            let skipped = bound.saturating_sub(index * WORD_BITS).min(WORD_BITS);
            u64::MAX.unbounded_shl(skipped as u32)
        };
        (index, from(start) & !from(end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_and_copies_agree_with_a_flag_for_each_byte() {
        const BYTES: usize = 300;
        let mut random = fastrand::Rng::with_seed(1);
        let watches = [(); 2].map(|()| Watch::new(Some(BYTES as u64)).unwrap());
        let mut flags = [[false; BYTES]; 2];
        for step in 0..4000 {
            let (to, len) = (random.usize(..2), random.usize(1..=BYTES));
            let [start, from] = [(); 2].map(|()| random.usize(..=BYTES - len));
            let (range, watch) = (start as u64..(start + len) as u64, &watches[to]);
            match if step == 0 { 0 } else { random.u8(..4) } {
                0 => {
                    watches.iter().for_each(|it| it.renew(BYTES as u64));
                    flags = [[false; BYTES]; 2];
                }
                1 => {
                    watch.write(range);
                    flags[to][start..][..len].fill(true);
                }
                _ => {
                    watch.copy(range, &watches[1 - to], from as u64);
                    let source = flags[1 - to];
                    flags[to][start..][..len].copy_from_slice(&source[from..][..len]);
                }
            }
            let is_written = |at| watch.is_all_written() || watch.written(at as u64) & 1 != 0;
            assert_eq!(std::array::from_fn(is_written), flags[to], "step {step}");
        }
    }
}
