//! Whether an address is in a device's own memory, which launches of kernels with atomics ask.
//!
//! Each thread remembers its last answers until the map of allocations changes, so that repeated
//! launches do not take the map's lock.

use std::cell::RefCell;
use std::sync::atomic::Ordering;

use super::{ADDRESS_SPACE, ADDRESS_SPACE_CHANGES, Allocation, MemoryKind, Source};
use crate::objects::device::Device;

const REMEMBERED: usize = 8;

#[derive(Clone, Copy)]
struct Answer {
    /// It holds while the map has had this many.
    changes: u64,
    start: u64,
    size: u64,
    /// The index of the device whose own memory this is.
    home: Option<usize>,
}

thread_local! {
    /// The newest first.
    static ANSWERS: RefCell<[Option<Answer>; REMEMBERED]> = const { RefCell::new([None; _]) };
}

/// Whether the address is in coarse-grained memory of this device, as all around it are that an
/// index can reach.
pub fn is_in_memory_of(device: &Device, address: u64) -> bool {
    let changes = ADDRESS_SPACE_CHANGES.load(Ordering::Acquire);
    let applies = |it: &&Answer| it.changes == changes && address.wrapping_sub(it.start) < it.size;
    let answer = ANSWERS.with_borrow_mut(|answers| {
        let known = answers.iter().flatten().find(applies).copied();
        known.unwrap_or_else(|| {
            answers.rotate_right(1);
            *answers[0].insert(look_up(address, changes))
        })
    });
    answer.home == Some(device.index)
}

fn look_up(address: u64, changes: u64) -> Answer {
    let (start, size, home) = match ADDRESS_SPACE.read().find(address) {
        Some((found, offset)) => (address - offset, found.size as u64, found.home()),
        None => (address, 1, None),
    };
    Answer {
        changes,
        start,
        size,
        home,
    }
}

impl Allocation {
    fn home(&self) -> Option<usize> {
        // A mapping's neighbour may be another device's.
        let is_own = self.kind == MemoryKind::Device
            && !matches!(self.source, Source::Mapping(_) | Source::OtherProcess);
        is_own.then_some(self.device.index)
    }
}
