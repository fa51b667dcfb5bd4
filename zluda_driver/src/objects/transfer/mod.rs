//! Copies and fills: their bounds, and when the host has to wait for them.
//!
//! Every transfer is a box of rows. A linear one has a single row.

mod copy;
mod fill;
mod region;

pub use copy::Memcpy;
pub use fill::Memset;
pub use region::{Extent, Region};

use super::memory::{MemoryKind, Pointer};
use crate::error::Result;
use crate::hip::MAX_PITCH;

/// Which family of functions asked for a transfer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Synchronous,
    Asynchronous,
}

/// A region that is known to hold its box.
struct Side {
    region: Region,
    /// None for pageable memory.
    kind: Option<MemoryKind>,
    sync_memops: bool,
}

impl Side {
    /// `address` chooses between the two addresses that registered memory has.
    fn check(region: Region, extent: Extent, address: fn(&Pointer) -> u64) -> Result<Self> {
        let length = region.length(extent)?;
        let pointer = match region.on_device {
            true => Some(Pointer::get(region.address)?),
            false => Pointer::find(region.address),
        };
        let mut side = Self {
            region,
            kind: None,
            sync_memops: false,
        };
        if let Some(pointer) = pointer {
            pointer.require_room(length)?;
            side.region.address = address(&pointer);
            side.kind = Some(pointer.allocation.kind);
            side.sync_memops = pointer.allocation.sync_memops();
        }
        Ok(side)
    }

    /// Whether HIP can take all the rows of a slice in one call.
    fn has_plain_rows(&self) -> bool {
        self.region.row_pitch <= MAX_PITCH
    }

    /// Even a synchronous call returns early if it touches only memory that the host cannot see.
    fn host_waits(&self, mode: Mode) -> bool {
        mode == Mode::Synchronous && (self.kind != Some(MemoryKind::Device) || self.sync_memops)
    }
}
