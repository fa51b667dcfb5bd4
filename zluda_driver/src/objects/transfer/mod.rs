//! Copies and fills: their bounds, and when the host has to wait for them.
//!
//! Every transfer is a box of rows. A linear one has a single row.

mod copy;
mod fill;
mod region;

use cuda_sys::CUmemAccess_flags;

pub use copy::Memcpy;
pub use fill::Memset;
pub use region::{Extent, Region};

use super::device::Device;
use super::memory::virtual_memory::{self, Access};
use super::memory::{MemoryKind, Pointer, Source};
use super::stream::Stream;
use crate::error::{Result, require};
use crate::hip::MAX_PITCH;

/// Which family of functions asked for a transfer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Synchronous,
    Asynchronous,
}

impl Mode {
    fn check_capture(self, stream: &Stream) -> Result {
        match self {
            Self::Synchronous => stream.forbid_capture(),
            Self::Asynchronous => Ok(()),
        }
    }
}

/// A region that is known to hold its box.
#[derive(Clone)]
struct Side {
    region: Region,
    /// None for pageable memory.
    kind: Option<MemoryKind>,
    /// The index of the device, unless the memory is the host's.
    device: Option<usize>,
    sync_memops: bool,
    /// The mappings of virtual memory, each as its end and its rights. HIP gets one at a time.
    mappings: Vec<(u64, Access)>,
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
            device: None,
            sync_memops: false,
            mappings: Vec::new(),
        };
        let Some(pointer) = pointer else {
            require(
                !virtual_memory::is_reserved(region.address),
                "the address is not mapped",
            )?;
            return Ok(side);
        };
        match pointer.allocation.source {
            Source::Mapping(_) => side.mappings = virtual_memory::rights(region.address, length)?,
            _ => pointer.require_room(length)?,
        }
        side.region.address = address(&pointer);
        side.kind = Some(pointer.allocation.kind);
        side.device =
            (!pointer.allocation.kind.is_host()).then_some(pointer.allocation.device.index);
        side.sync_memops = pointer.allocation.sync_memops();
        Ok(side)
    }

    /// A graph repeats a transfer long after its check. By then the address may have other mappings
    /// and rights, or be freed, and HIP would take freed memory for the host's.
    fn check_again(&self, extent: Extent, address: fn(&Pointer) -> u64) -> Result<Self> {
        let side = Self::check(self.region, extent, address)?;
        require(
            self.kind.is_none() || side.kind == self.kind,
            "the memory has been freed",
        )?;
        Ok(side)
    }

    fn require_right(&self, device: &Device, right: CUmemAccess_flags) -> Result {
        let allowed = self
            .mappings
            .iter()
            .all(|(_, access)| access.of(device).0 >= right.0);
        require(allowed, "the device has no right to that virtual memory")
    }

    /// How many of the `bytes` at `address` come before the next mapping.
    fn piece(&self, address: u64, bytes: usize) -> usize {
        let index = self.mappings.partition_point(|(end, _)| *end <= address);
        self.mappings
            .get(index)
            .map_or(bytes, |(end, _)| bytes.min((end - address) as usize))
    }

    /// Whether HIP can take all the rows of a slice in one call.
    fn has_plain_rows(&self) -> bool {
        self.region.row_pitch <= MAX_PITCH && self.mappings.len() <= 1
    }

    /// Even a synchronous call returns early if it touches only memory that the host cannot see.
    fn host_waits(&self, mode: Mode) -> bool {
        mode == Mode::Synchronous && (self.kind != Some(MemoryKind::Device) || self.sync_memops)
    }
}
