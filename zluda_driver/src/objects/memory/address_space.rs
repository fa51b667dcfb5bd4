//! The map of the unified address space, which finds the allocation around an address.
//!
//! A search tree costs a miss of the cache on each level. So addresses are also cut into cells, on
//! several scales, and hashed. An allocation is listed on the smallest scale on which it touches at
//! most two cells, and there it shares a cell with few others.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

const SMALLEST_CELL_BITS: usize = 8;
const BITS_PER_SCALE: usize = 4;
const SCALES: usize = (64 - SMALLEST_CELL_BITS) / BITS_PER_SCALE;

type Cell<T> = SmallVec<[(Range<u64>, T); 1]>;

/// Ranges that do not overlap, each with a value.
pub struct AddressSpace<T> {
    /// The end of each range, by its start.
    ends: BTreeMap<u64, u64>,
    scales: [FxHashMap<u64, Cell<T>>; SCALES],
}

impl<T: Clone> AddressSpace<T> {
    pub const fn new() -> Self {
        Self {
            ends: BTreeMap::new(),
            scales: [const { FxHashMap::with_hasher(FxBuildHasher) }; SCALES],
        }
    }

    /// The value of the range around `address`, and the offset into that range.
    pub fn find(&self, address: u64) -> Option<(&T, u64)> {
        self.scales.iter().enumerate().find_map(|(scale, cells)| {
            let cell = cells.get(&cell(address, scale))?;
            let (range, value) = cell.iter().find(|(range, _)| range.contains(&address))?;
            Some((value, address - range.start))
        })
    }

    pub fn overlaps(&self, range: Range<u64>) -> bool {
        let last = self.ends.range(..range.end).next_back();
        last.is_some_and(|(_, &end)| end > range.start)
    }

    /// Replaces any range with the same start. The range must not be empty.
    pub fn insert(&mut self, range: Range<u64>, value: &T) {
        self.remove(range.start);
        self.ends.insert(range.start, range.end);
        let (scale, cells) = place(&range);
        for cell in cells {
            let cell = self.scales[scale].entry(cell).or_default();
            cell.push((range.clone(), value.clone()));
        }
    }

    pub fn remove(&mut self, start: u64) {
        let Some(end) = self.ends.remove(&start) else {
            return;
        };
        let (scale, cells) = place(&(start..end));
        for cell in cells {
            if let Entry::Occupied(mut cell) = self.scales[scale].entry(cell) {
                cell.get_mut().retain(|(range, _)| range.start != start);
                if cell.get().is_empty() {
                    cell.remove();
                }
            }
        }
    }

    /// Removes the ranges whose values are `chosen`, and gives those.
    pub fn extract(&mut self, chosen: impl Fn(&T) -> bool) -> Vec<T> {
        let value = |start| Some(self.find(start)?.0).filter(|value| chosen(value));
        let found = self
            .ends
            .keys()
            .filter_map(|&start| Some((start, value(start)?.clone())));
        let (starts, values): (Vec<_>, _) = found.unzip();
        starts.into_iter().for_each(|start| self.remove(start));
        values
    }
}

fn cell(address: u64, scale: usize) -> u64 {
    address >> (SMALLEST_CELL_BITS + scale * BITS_PER_SCALE)
}

/// A range's scale, and its cells there.
fn place(range: &Range<u64>) -> (usize, Range<u64>) {
    let span = range.end - range.start - 1;
    let scale = (0..SCALES).find(|&scale| cell(span, scale) == 0);
    let scale = scale.unwrap_or(SCALES - 1);
    (
        scale,
        cell(range.start, scale)..cell(range.end - 1, scale) + 1,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_of_every_size_are_found_from_their_first_byte_to_their_last() {
        // Side by side, each straddles cells and shares them.
        let sizes = (0..62).flat_map(|bits| [1 << bits, (1 << bits) + 1]);
        let ranges = sizes.scan(3_u64, |end, size| {
            *end += size;
            Some(*end - size..*end)
        });
        let (ranges, mut space) = (Vec::from_iter(ranges), AddressSpace::new());
        for (index, range) in ranges.iter().enumerate() {
            space.insert(range.clone(), &index);
        }
        assert_eq!(space.extract(|index| index % 3 == 0).len(), 42);
        for (index, range) in ranges.iter().enumerate() {
            let is_kept = index % 3 != 0;
            assert_eq!(space.overlaps(range.clone()), is_kept);
            for address in [range.start, range.end - 1] {
                let expected = is_kept.then_some((&index, address - range.start));
                assert_eq!(space.find(address), expected);
            }
        }
        assert_eq!(space.find(2), None);
    }
}
