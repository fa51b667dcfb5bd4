//! Reserved address ranges, and the physical memory that is mapped into them.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use parking_lot::Mutex;

use super::{Device, Error, Result, Runtime, Stream};
use crate::memory::{Devices, Kind, Pages, Region, SharedPages};

const GRANULARITY: usize = Pages::GRANULARITY;

/// By their start.
pub type Reservations = Mutex<BTreeMap<u64, Reservation>>;

pub struct Physical {
    device: &'static Device,
    store: Store,
}

enum Store {
    Private(Pages),
    Exportable(SharedPages),
    /// Its exporter's device is charged for it.
    Imported(SharedPages),
}

pub struct Reservation {
    /// What devices see. The host cannot dereference it.
    addresses: Pages,
    /// The same range for the host, so that an access can straddle two mappings.
    backing: Arc<Pages>,
    /// By their offset.
    mappings: BTreeMap<usize, Mapping>,
}

struct Mapping {
    len: usize,
    physical: Arc<Physical>,
    readers: Devices,
    writers: Devices,
}

impl Physical {
    pub fn new(device: &'static Device, bytes: usize, exportable: bool) -> Result<Self> {
        if bytes == 0 || !bytes.is_multiple_of(GRANULARITY) {
            return Err(Error::INVALID_VALUE);
        }
        device.charge(bytes)?;
        let store = match exportable {
            true => SharedPages::create(bytes).map(Store::Exportable),
            false => Pages::showable(bytes).map(Store::Private),
        };
        let store = store.ok_or(Error::OUT_OF_MEMORY);
        let store = store.inspect_err(|_| device.refund(bytes))?;
        Ok(Self { device, store })
    }

    pub fn import(device: &'static Device, descriptor: i32) -> Result<Self> {
        let shared = SharedPages::from_descriptor(descriptor).ok_or(Error::INVALID_VALUE)?;
        let store = Store::Imported(shared);
        Ok(Self { device, store })
    }

    pub fn export(&self) -> Result<i32> {
        match &self.store {
            Store::Exportable(shared) => shared.to_descriptor().ok_or(Error::INVALID_VALUE),
            _ => Err(Error::INVALID_VALUE),
        }
    }

    fn pages(&self) -> &Pages {
        match &self.store {
            Store::Private(pages) => pages,
            Store::Exportable(shared) | Store::Imported(shared) => &shared.pages,
        }
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        if !matches!(self.store, Store::Imported(_)) {
            self.device.refund(self.pages().len());
        }
    }
}

impl Reservation {
    fn range(&self) -> Range<u64> {
        let start = self.addresses.start().addr() as u64;
        start..start + self.addresses.len() as u64
    }

    /// The whole range, in as few regions as their rights allow.
    fn regions(&self) -> impl Iterator<Item = Region> {
        let kind = |ordinal, readers, writers| Kind::Virtual {
            ordinal,
            readers,
            writers,
        };
        let unmapped = kind(0, Devices::default(), Devices::default());
        let mut parts: Vec<(Range<usize>, Kind)> = Vec::new();
        let mut extend_to = |end: usize, kind: Kind| match parts.last_mut() {
            Some((part, last)) if *last == kind => part.end = end,
            last => {
                let start = last.map_or(0, |(part, _)| part.end);
                parts.extend((start < end).then_some((start..end, kind)));
            }
        };
        for (&offset, mapping) in &self.mappings {
            extend_to(offset, unmapped);
            let ordinal = mapping.physical.device.ordinal;
            extend_to(
                offset + mapping.len,
                kind(ordinal, mapping.readers, mapping.writers),
            );
        }
        extend_to(self.addresses.len(), unmapped);
        let base = self.range().start;
        parts
            .into_iter()
            .map(move |(part, kind)| Region::reserved(base, self.backing.clone(), part, kind))
    }
}

impl Runtime {
    /// As in HIP 6, the result is aligned to a page, whatever the caller asked for.
    pub fn reserve(&self, hint: u64, bytes: usize) -> Result<u64> {
        let pages = |hint| {
            let pages = bytes
                .is_multiple_of(GRANULARITY)
                .then(|| Pages::inaccessible(hint, bytes));
            pages.flatten().ok_or(Error::OUT_OF_MEMORY)
        };
        let reservation = Reservation {
            addresses: pages(hint)?,
            backing: Arc::new(pages(0)?),
            mappings: BTreeMap::new(),
        };
        let range = reservation.range();
        self.space.replace(range.clone(), reservation.regions());
        self.reservations.lock().insert(range.start, reservation);
        Ok(range.start)
    }

    pub fn free_reservation(&self, address: u64, bytes: usize) -> Result<()> {
        let mut reservations = self.reservations.lock();
        let whole = reservations
            .get(&address)
            .filter(|found| found.addresses.len() == bytes && found.mappings.is_empty());
        let whole = whole.ok_or_else(|| {
            Error::invalid("hipMemAddressFree needs a whole reservation without mappings")
        })?;
        self.space.replace(whole.range(), []);
        reservations.remove(&address);
        Ok(())
    }

    pub fn map(&self, address: u64, len: usize, physical: Arc<Physical>) -> Result<()> {
        self.wait(Stream::null(physical.device).end())?;
        self.remap("hipMemMap", address, len, |reservation, part| {
            let below = reservation.mappings.range(..part.end).next_back();
            below
                .is_none_or(|(offset, other)| offset + other.len <= part.start)
                .then_some(())?;
            reservation
                .backing
                .show(part.start, physical.pages(), len)?;
            let (readers, writers) = Default::default();
            reservation.mappings.insert(
                part.start,
                Mapping {
                    len,
                    physical,
                    readers,
                    writers,
                },
            );
            Some(())
        })
    }

    /// As in HIP 6, this undoes exactly one `map`, and waits for no stream but the null one.
    pub fn unmap(&'static self, address: u64, len: usize) -> Result<()> {
        self.wait(Stream::null(self.current_device()).end())?;
        self.remap("hipMemUnmap", address, len, |reservation, part| {
            reservation
                .mappings
                .get(&part.start)
                .filter(|mapping| mapping.len == len)?;
            reservation.mappings.remove(&part.start);
            reservation.backing.hide(part.start, len)
        })
    }

    /// The range must consist of whole mappings.
    pub fn set_access(
        &self,
        address: u64,
        len: usize,
        device: &Device,
        read: bool,
        write: bool,
    ) -> Result<()> {
        self.remap("hipMemSetAccess", address, len, |reservation, part| {
            let mut inside = reservation.mappings.range(part.clone());
            let end = inside.try_fold(part.start, |end, (&offset, mapping)| {
                (offset == end).then_some(end + mapping.len)
            });
            end.filter(|&end| end == part.end)?;
            for (_, mapping) in reservation.mappings.range_mut(part) {
                mapping.readers.set(device.ordinal, read);
                mapping.writers.set(device.ordinal, write);
            }
            Some(())
        })
    }

    /// Applies `change` to a part of a reservation. HIP only logs some of these failures.
    fn remap(
        &self,
        function: &str,
        address: u64,
        len: usize,
        change: impl FnOnce(&mut Reservation, Range<usize>) -> Option<()>,
    ) -> Result<()> {
        let changed = || {
            let mut reservations = self.reservations.lock();
            let (start, reservation) = reservations.range_mut(..=address).next_back()?;
            let offset = (address - start) as usize;
            let end = offset.checked_add(len)?;
            let aligned = (offset | len).is_multiple_of(GRANULARITY);
            (len != 0 && aligned && end <= reservation.addresses.len()).then_some(())?;
            change(reservation, offset..end)?;
            self.space
                .replace(reservation.range(), reservation.regions());
            Some(())
        };
        changed().ok_or_else(|| {
            Error::invalid(format_args!(
                "{function} cannot apply to the {len} bytes at {address:#x}"
            ))
        })
    }
}
