//! Reserved address ranges, the mappings in them, and each device's rights to those.
//!
//! Each mapping is an allocation of its own, which belongs to no context.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cuda_sys::*;
use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;

use super::physical::Physical;
use super::{ADDRESS_SPACE, Allocation, MemoryKind, Owner, PAGE, Pointer, Source};
use crate::error::{Error, Result, require};
use crate::hip;
use crate::objects::device::Device;
use crate::objects::driver::Driver;

/// A multiple of HIP's on every system, and the size of a GPU's large page.
pub const GRANULARITY: usize = 2 << 20;

/// By their start.
static RESERVATIONS: RwLock<BTreeMap<u64, Arc<Reservation>>> = RwLock::new(BTreeMap::new());

pub struct Reservation {
    pub range: Range<u64>,
    /// Keeps changes to the mappings apart.
    changing: Mutex<()>,
    /// It may be larger, to allow for alignment.
    _hip: hip::AddressRange,
}

pub struct Mapping {
    pub physical: Arc<Physical>,
    pub reservation: Arc<Reservation>,
    access: Mutex<Access>,
}

/// Indexed as the driver's devices.
#[derive(Clone)]
pub struct Access(SmallVec<[CUmemAccess_flags; 8]>);

impl Access {
    pub fn of(&self, device: &Device) -> CUmemAccess_flags {
        self.0[device.index]
    }
}

impl Mapping {
    pub fn access(&self, device: &Device) -> CUmemAccess_flags {
        self.access.lock().of(device)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.physical.remove_mapping();
    }
}

impl Allocation {
    pub fn mapping(&self) -> Result<&Mapping> {
        match &self.source {
            Source::Mapping(mapping) => Ok(mapping),
            _ => Err(Error::InvalidValue("the address is not in a mapping")),
        }
    }

    fn end(&self) -> u64 {
        self.address() + self.size as u64
    }
}

pub fn reserve(size: usize, alignment: usize, hint: u64) -> Result<u64> {
    require(
        size != 0 && (size as u64 | hint).is_multiple_of(PAGE),
        "the size or the address is not a multiple of the page size",
    )?;
    require(
        alignment.count_ones() <= 1,
        "the alignment is not a power of two",
    )?;
    let capable = Driver::get()?
        .devices
        .iter()
        .find(|device| device.has_virtual_memory);
    let device = capable
        .ok_or(Error::unsupported("virtual memory on these devices"))?
        .hip;

    let alignment = alignment.max(GRANULARITY);
    let exact = size
        .checked_next_multiple_of(GRANULARITY)
        .ok_or(Error::OutOfMemory)?;
    let mut hip = hip::AddressRange::reserve(device, hint, exact)?;
    if !hip.start.is_multiple_of(alignment as u64) {
        drop(hip);
        let padded = exact.checked_add(alignment).ok_or(Error::OutOfMemory)?;
        hip = hip::AddressRange::reserve(device, 0, padded)?;
    }
    let start = hip.start.next_multiple_of(alignment as u64);
    let reservation = Reservation {
        range: start..start + size as u64,
        changing: Mutex::default(),
        _hip: hip,
    };
    RESERVATIONS.write().insert(start, reservation.into());
    Ok(start)
}

pub fn free(start: u64, size: usize) -> Result {
    let (reservation, range) = containing(start, size)?;
    require(
        range == reservation.range,
        "the range is not a whole reservation",
    )?;
    let _changing = reservation.changing.lock();
    require(is_unmapped(range), "the reservation still has mappings")?;
    RESERVATIONS.write().remove(&start);
    Ok(())
}

pub fn is_reserved(address: u64) -> bool {
    containing(address, 1).is_ok()
}

fn containing(start: u64, size: usize) -> Result<(Arc<Reservation>, Range<u64>)> {
    let range = start..start.saturating_add(size as u64);
    let reservations = RESERVATIONS.read();
    let below = reservations
        .range(..=start)
        .next_back()
        .map(|(_, found)| found);
    let found = below.filter(|found| size != 0 && range.end <= found.range.end);
    Ok((
        found
            .cloned()
            .ok_or(Error::InvalidValue("the range is in no reservation"))?,
        range,
    ))
}

fn is_unmapped(range: Range<u64>) -> bool {
    !ADDRESS_SPACE.read().overlaps(range)
}

pub fn map(start: u64, size: usize, physical: Arc<Physical>) -> Result {
    let aligned = (start | size as u64).is_multiple_of(GRANULARITY as u64);
    require(aligned, "the range is not a multiple of the granularity")?;
    require(size <= physical.size, "the range is larger than its memory")?;
    let (reservation, range) = containing(start, size)?;
    let access = Driver::get()?
        .devices
        .iter()
        .map(|_| CU_MEM_ACCESS_FLAGS_PROT_NONE)
        .collect();
    let _changing = reservation.changing.lock();
    require(is_unmapped(range), "part of the range is already mapped")?;
    // SAFETY: The range has been checked, and the mapping holds its reservation.
    let memory = unsafe { hip::Memory::mapping(start, size, &physical.hip) }?;
    physical.add_mapping();
    let owner = Owner::without_context(physical.device);
    let mapping = Mapping {
        physical,
        reservation: reservation.clone(),
        access: Mutex::new(Access(access)),
    };
    Allocation::insert(
        owner,
        MemoryKind::Device,
        size,
        memory.into(),
        Source::Mapping(mapping),
    );
    Ok(())
}

/// Waits for every device that may be using the mappings, and removes them.
pub fn unmap(start: u64, size: usize) -> Result {
    let mappings = whole_mappings(start, size)?;
    for device in &Driver::get()?.devices {
        let has_access = |found: &Arc<Allocation>| {
            found
                .mapping()
                .is_ok_and(|m| m.access(device) != CU_MEM_ACCESS_FLAGS_PROT_NONE)
        };
        if mappings.iter().any(has_access) {
            device.hip.drain()?;
        }
    }
    mappings.into_iter().try_for_each(|mapping| mapping.claim())
}

pub fn set_access(start: u64, size: usize, device: &Device, flags: CUmemAccess_flags) -> Result {
    let known = [
        CU_MEM_ACCESS_FLAGS_PROT_NONE,
        CU_MEM_ACCESS_FLAGS_PROT_READ,
        CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
    ];
    require(known.contains(&flags), "unknown access flags")?;
    for allocation in whole_mappings(start, size)? {
        let (mapping, owner) = (allocation.mapping()?, allocation.device);
        let before = mapping.access(device);
        // Programs set the rights to a whole range each time that it grows.
        if flags == before {
            continue;
        }
        if device.index != owner.index && !device.can_reach(owner)? {
            return Err(Error::InvalidDevice);
        }
        if flags.0 < before.0 {
            device.hip.drain()?;
        }
        device
            .hip
            .set_access(allocation.address(), allocation.size, flags.0)?;
        mapping.access.lock().0[device.index] = flags;
    }
    Ok(())
}

/// The end and the rights of each mapping that a range touches.
pub(in crate::objects) fn rights(start: u64, size: usize) -> Result<Vec<(u64, Access)>> {
    let describe =
        |found: &Arc<Allocation>| Ok((found.end(), found.mapping()?.access.lock().clone()));
    mappings(start, size)?.iter().map(describe).collect()
}

fn whole_mappings(start: u64, size: usize) -> Result<Vec<Arc<Allocation>>> {
    let mappings = mappings(start, size)?;
    let ends = mappings.first().zip(mappings.last());
    let whole = ends
        .is_some_and(|(first, last)| first.address() == start && last.end() - start == size as u64);
    require(whole, "the range is not made of whole mappings")?;
    Ok(mappings)
}

/// The mappings that cover a range without a gap.
fn mappings(start: u64, size: usize) -> Result<Vec<Arc<Allocation>>> {
    let (mut mappings, mut next) = (Vec::new(), start);
    while next - start < size as u64 {
        let allocation = Pointer::get(next)?.allocation;
        allocation.mapping()?;
        next = allocation.end();
        mappings.push(allocation);
    }
    Ok(mappings)
}
