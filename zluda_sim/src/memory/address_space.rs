//! The global address space, which all devices share: a table of regions.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
    sync::Arc,
};

use hip_sys::sim::{Object, ObjectKind};
use parking_lot::RwLock;

use super::{Kind, Region};

/// Device addresses come from a range where the host maps nothing, so that a host which
/// dereferences one fails as it would with a discrete GPU.
pub(super) const DEVICE_ADDRESSES: Range<u64> = 0x2000_0000_0000..0x5000_0000_0000;
const PAGE: u64 = 4096;
/// How many freed allocations are remembered, to explain a fault.
const FREED_KEPT: usize = 1024;

#[derive(Default)]
pub struct AddressSpace(RwLock<Table>);

#[derive(Default)]
struct Table {
    regions: BTreeMap<u64, Arc<Region>>,
    /// How far into `DEVICE_ADDRESSES` reservations have come.
    cursor: u64,
    /// The latest last.
    freed: VecDeque<Object>,
}

impl AddressSpace {
    /// An address for the regions of one launch, which are in no table.
    pub const LAUNCH_ADDRESS: u64 = DEVICE_ADDRESSES.start - (1 << 32);

    pub fn is_device_address(address: u64) -> bool {
        DEVICE_ADDRESSES.contains(&address)
    }

    /// Finds room for `len` bytes, with an unused page after them. Addresses are reused only
    /// when all have been used, so that stale pointers fault.
    pub fn reserve(&self, len: u64) -> Option<u64> {
        let span = len.checked_add(PAGE)?.checked_next_multiple_of(PAGE)?;
        let table = &mut *self.0.write();
        let mut start = DEVICE_ADDRESSES.start + table.cursor;
        let mut wrapped = false;
        loop {
            let end = start.checked_add(span)?;
            let last = table.regions.range(..end).next_back();
            match last.map(|(_, region)| region.address + region.len + PAGE) {
                _ if end > DEVICE_ADDRESSES.end && wrapped => return None,
                _ if end > DEVICE_ADDRESSES.end => {
                    (start, wrapped) = (DEVICE_ADDRESSES.start, true)
                }
                Some(taken) if taken > start => start = taken.next_multiple_of(PAGE),
                _ => {
                    table.cursor = end - DEVICE_ADDRESSES.start;
                    return Some(start);
                }
            }
        }
    }

    pub fn insert(&self, region: Region) -> Arc<Region> {
        let region = Arc::new(region);
        self.0
            .write()
            .regions
            .insert(region.address, region.clone());
        region
    }

    /// Swaps the regions that start in `range` for `regions`, with no moment in between.
    pub fn replace(&self, range: Range<u64>, regions: impl IntoIterator<Item = Region>) {
        let table = &mut self.0.write().regions;
        table.extract_if(range, |_, _| true).for_each(drop);
        table.extend(
            regions
                .into_iter()
                .map(|region| (region.address, Arc::new(region))),
        );
    }

    pub fn remove(&self, address: u64) -> Option<Arc<Region>> {
        let table = &mut *self.0.write();
        let region = table.regions.remove(&address)?;
        if !matches!(region.kind, Kind::Runtime { .. }) {
            if table.freed.len() == FREED_KEPT {
                table.freed.pop_front();
            }
            table.freed.push_back(Object {
                kind: ObjectKind::FreedAllocation,
                ..region.as_object()
            });
        }
        Some(region)
    }

    /// What holds `address` or held it last, or else the nearest of the program's allocations.
    pub fn nearest(&self, address: u64) -> Option<Object> {
        let distance = |it: &Object| match address.checked_sub(it.address) {
            Some(offset) => offset.saturating_add(1).saturating_sub(it.bytes),
            None => it.address - address,
        };
        let table = self.0.read();
        let counts =
            |it: &&Arc<Region>| it.contains(address) || !matches!(it.kind, Kind::Runtime { .. });
        let below = table.regions.range(..=address).map(|it| it.1).rfind(counts);
        let above = table.regions.range(address..).map(|it| it.1).find(counts);
        let live = [below, above].into_iter().flatten();
        let freed = table.freed.iter().rev().filter(|it| distance(it) == 0);
        let candidates = live.map(|it| it.as_object()).chain(freed.copied());
        candidates.min_by_key(distance)
    }

    pub fn find(&self, address: u64) -> Option<Arc<Region>> {
        self.at_or_below(address)
            .filter(|region| region.contains(address))
    }

    pub fn at_or_below(&self, address: u64) -> Option<Arc<Region>> {
        let table = self.0.read();
        table
            .regions
            .range(..=address)
            .next_back()
            .map(|(_, region)| region.clone())
    }
}
