//! What a program has said about the pages of managed memory.
//!
//! It is recorded so that it can be read back, and moves nothing: managed memory is reachable
//! wherever it lies.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cuda_sys::*;
use rangemap::{RangeMap, RangeSet};

use super::{Allocation, Location, MemoryKind, PAGE, Pointer};
use crate::error::{Error, Result, require};

/// By address.
#[derive(Default)]
pub(super) struct Advice {
    read_mostly: RangeSet<u64>,
    preferred: RangeMap<u64, Location>,
    prefetched: RangeMap<u64, Location>,
    accessed_by: BTreeMap<CUdevice, RangeSet<u64>>,
}

/// Whole pages of one managed allocation.
pub struct ManagedRange {
    allocation: Arc<Allocation>,
    pages: Range<u64>,
}

impl ManagedRange {
    pub fn new(address: u64, size: usize) -> Result<Self> {
        let pointer = Pointer::get(address)?;
        require(
            pointer.allocation.kind == MemoryKind::Managed,
            "not managed memory",
        )?;
        require(size != 0, "the size is zero")?;
        pointer.require_room(size)?;
        Ok(Self {
            allocation: pointer.allocation,
            pages: address / PAGE * PAGE..(address + size as u64).next_multiple_of(PAGE),
        })
    }

    /// `location` is checked only for the advice that uses it.
    pub fn advise(&self, advice: CUmem_advise, location: CUmemLocation) -> Result {
        let accessor = || match Location::new(location)? {
            Location::HostNuma(_) => Err(Error::InvalidValue("not a device or the host")),
            location => Ok(location.ordinal()),
        };
        let (mut record, pages) = (self.allocation.advice.lock(), self.pages.clone());
        match advice {
            CU_MEM_ADVISE_SET_READ_MOSTLY => record.read_mostly.insert(pages),
            CU_MEM_ADVISE_UNSET_READ_MOSTLY => record.read_mostly.remove(pages),
            CU_MEM_ADVISE_SET_PREFERRED_LOCATION => {
                record.preferred.insert(pages, Location::new(location)?)
            }
            CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => record.preferred.remove(pages),
            CU_MEM_ADVISE_SET_ACCESSED_BY => record
                .accessed_by
                .entry(accessor()?)
                .or_default()
                .insert(pages),
            CU_MEM_ADVISE_UNSET_ACCESSED_BY => record
                .accessed_by
                .entry(accessor()?)
                .or_default()
                .remove(pages),
            _ => return Err(Error::InvalidValue("unknown advice")),
        }
        Ok(())
    }

    pub fn prefetch(&self, location: Location) {
        self.allocation
            .advice
            .lock()
            .prefetched
            .insert(self.pages.clone(), location);
    }

    pub fn is_read_mostly(&self) -> bool {
        self.is_within(&self.allocation.advice.lock().read_mostly)
    }

    pub fn accessed_by(&self) -> Vec<CUdevice> {
        let record = self.allocation.advice.lock();
        let everywhere = record
            .accessed_by
            .iter()
            .filter(|(_, pages)| self.is_within(pages));
        everywhere.map(|(&device, _)| device).collect()
    }

    pub fn preferred_location(&self) -> Option<Location> {
        self.shared_location(&self.allocation.advice.lock().preferred)
    }

    pub fn last_prefetch_location(&self) -> Option<Location> {
        self.shared_location(&self.allocation.advice.lock().prefetched)
    }

    fn is_within(&self, pages: &RangeSet<u64>) -> bool {
        pages.gaps(&self.pages).next().is_none()
    }

    /// The location of all the pages, if they have the same. Equal neighbours are one entry.
    fn shared_location(&self, locations: &RangeMap<u64, Location>) -> Option<Location> {
        let (pages, location) = locations.get_key_value(&self.pages.start)?;
        (pages.end >= self.pages.end).then_some(*location)
    }
}
