//! Boxes of rows, and where they lie.

use crate::error::{Error, Result, require};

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
    pub(super) address: u64,
    /// Whether the program said that this is device memory, so that it cannot be pageable.
    pub(super) on_device: bool,
    pub(super) row_pitch: usize,
    pub(super) slice_pitch: usize,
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

    pub(super) fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }

    /// The same bytes in as few rows as all the `regions` allow, which have been checked.
    pub(super) fn merged(self, regions: &[Region]) -> Self {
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

    /// Checks the pitches, and gives the distance from a box's first byte to its end.
    pub(super) fn length(self, extent: Extent) -> Result<usize> {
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
        Ok((end - self.address) as usize)
    }

    /// The address of each slice of a box that has been checked.
    pub(super) fn slices(self, extent: Extent) -> impl Iterator<Item = u64> {
        (0..extent.depth).map(move |z| self.address + (z * self.slice_pitch) as u64)
    }

    /// The address of each row of a box that has been checked.
    pub(super) fn rows(self, extent: Extent) -> impl Iterator<Item = u64> {
        self.slices(extent).flat_map(move |slice| {
            (0..extent.height).map(move |y| slice + (y * self.row_pitch) as u64)
        })
    }
}
