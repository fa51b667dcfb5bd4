//! Copies and fills: their bounds, and when the host has to wait for them.
//!
//! Every transfer is a box of rows. A linear one has a single row.

use super::memory::{MemoryKind, Pointer};
use super::stream::Stream;
use crate::error::{Error, Result, require};
use crate::hip::Pattern;

/// Which family of functions asked for a transfer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Synchronous,
    Asynchronous,
}

/// The size of a box. Its width is in bytes.
#[derive(Clone, Copy)]
pub struct Extent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

/// Where a box lies.
#[derive(Clone, Copy)]
pub struct Region {
    address: u64,
    /// Whether the program said that this is device memory, so that it cannot be pageable.
    on_device: bool,
    row_pitch: usize,
    slice_pitch: usize,
}

const TOO_LARGE: Error = Error::InvalidValue("the range is larger than the address space");

impl Extent {
    pub fn linear(width: usize) -> Self {
        Self {
            width,
            height: 1,
            depth: 1,
        }
    }

    fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }

    /// The same bytes in as few rows as all the `regions` allow, which have been checked.
    fn merged(self, regions: &[Region]) -> Self {
        let rows_touch = self.height == 1 || regions.iter().all(|r| r.row_pitch == self.width);
        if !rows_touch {
            return self;
        }
        let width = self.width * self.height;
        if self.depth == 1 || regions.iter().all(|r| r.slice_pitch == width) {
            return Self::linear(width * self.depth);
        }
        Self {
            width,
            height: 1,
            ..self
        }
    }
}

impl Region {
    pub fn device(address: u64) -> Self {
        Self {
            on_device: true,
            ..Self::anywhere(address)
        }
    }

    pub fn anywhere(address: u64) -> Self {
        Self {
            address,
            on_device: false,
            row_pitch: 0,
            slice_pitch: 0,
        }
    }

    pub fn pitched(self, row_pitch: usize, rows_per_slice: usize) -> Self {
        Self {
            row_pitch,
            slice_pitch: row_pitch.saturating_mul(rows_per_slice),
            ..self
        }
    }

    /// The region that starts `x` bytes, `y` rows and `z` slices further on.
    pub fn offset(self, x: usize, y: usize, z: usize) -> Result<Self> {
        // An offset must not turn a null pointer into a plausible one.
        if self.address == 0 {
            return Ok(self);
        }
        let address = || {
            let rows = y.checked_mul(self.row_pitch)?;
            let slices = z.checked_mul(self.slice_pitch)?;
            let offset = x.checked_add(rows)?.checked_add(slices)?;
            self.address.checked_add(offset as u64)
        };
        let address = address().ok_or(TOO_LARGE)?;
        Ok(Self { address, ..self })
    }

    /// Checks that a box fits here, and finds its allocation. Pageable memory has none.
    fn check(self, extent: Extent) -> Result<Option<Pointer>> {
        let Extent {
            width,
            height,
            depth,
        } = extent;
        require(self.address != 0, "the address is null")?;
        require(
            height == 1 || self.row_pitch >= width,
            "the pitch is less than the width",
        )?;
        let slice_end = self.offset(width, height - 1, 0)?.address;
        require(
            depth == 1 || self.slice_pitch as u64 >= slice_end - self.address,
            "the slices overlap",
        )?;
        let end = self.offset(width, height - 1, depth - 1)?.address;

        let pointer = match self.on_device {
            true => Some(Pointer::get(self.address)?),
            false => Pointer::find(self.address),
        };
        if let Some(pointer) = &pointer {
            pointer.require_room((end - self.address) as usize)?;
        }
        Ok(pointer)
    }

    /// The address of each row of a box that has been checked, were it to start at `start`.
    fn rows(self, start: u64, extent: Extent) -> impl Iterator<Item = u64> {
        (0..extent.depth).flat_map(move |z| {
            let slice = start + (z * self.slice_pitch) as u64;
            (0..extent.height).map(move |y| slice + (y * self.row_pitch) as u64)
        })
    }
}

impl Stream {
    /// # Safety
    ///
    /// A region that is in no allocation must be valid host memory.
    pub unsafe fn copy(&self, to: Region, from: Region, extent: Extent, mode: Mode) -> Result {
        if extent.is_empty() {
            return Ok(());
        }
        let ends = [to.check(extent)?, from.check(extent)?];
        let extent = extent.merged(&[to, from]);
        let rows = |region: Region, pointer: &Option<Pointer>| {
            let start = pointer.as_ref().map_or(region.address, Pointer::address);
            region.rows(start, extent)
        };
        for (to, from) in rows(to, &ends[0]).zip(rows(from, &ends[1])) {
            // SAFETY: A row is in an allocation, whose release waits for the device, or else it is
            // the caller's and we wait below.
            unsafe { self.hip.copy(to, from, extent.width) }?;
        }
        let must_wait = match &ends {
            [Some(to), Some(from)] => {
                let host_to_host = to.allocation.kind.is_host() && from.allocation.kind.is_host();
                host_to_host || host_waits(to, mode) || host_waits(from, mode)
            }
            // A program may use pageable memory as soon as even an asynchronous copy returns.
            _ => true,
        };
        if must_wait {
            self.synchronize()?;
        }
        Ok(())
    }

    pub fn fill(&self, to: Region, pattern: Pattern, extent: Extent, mode: Mode) -> Result {
        if extent.is_empty() {
            return Ok(());
        }
        let size = pattern.size();
        let aligned = to.address.is_multiple_of(size as u64)
            && (extent.height == 1 || to.row_pitch.is_multiple_of(size));
        require(aligned, "the elements are not aligned")?;
        to.check(extent)?;
        let pointer = Pointer::get(to.address)?;
        let extent = extent.merged(&[to]);
        for row in to.rows(pointer.device_address(), extent) {
            // SAFETY: The row is in an allocation, whose release waits for the device.
            unsafe { self.hip.fill(row, pattern, extent.width / size) }?;
        }
        if host_waits(&pointer, mode) {
            self.synchronize()?;
        }
        Ok(())
    }
}

/// Even a synchronous call returns early if it touches only memory that the host cannot see.
fn host_waits(pointer: &Pointer, mode: Mode) -> bool {
    let allocation = &pointer.allocation;
    mode == Mode::Synchronous && (allocation.kind != MemoryKind::Device || allocation.sync_memops())
}
