//! A fill of rows with one element.

use cuda_sys::{CU_MEM_ACCESS_FLAGS_PROT_READWRITE, CUDA_MEMSET_NODE_PARAMS};

use super::{Extent, Mode, Region, Side};
use crate::error::{Result, require};
use crate::hip::Pattern;
use crate::objects::memory::{MemoryKind, Pointer};
use crate::objects::stream::{Operation, Stream};

#[derive(Clone)]
pub struct Memset {
    to: Side,
    pattern: Pattern,
    extent: Extent,
}

impl Memset {
    /// Checks a fill. An empty one is None.
    pub fn new(to: Region, pattern: Pattern, extent: Extent) -> Result<Option<Self>> {
        if extent.is_empty() {
            return Ok(None);
        }
        let size = pattern.size();
        let aligned = to.address.is_multiple_of(size as u64)
            && (extent.height == 1 || to.row_pitch.is_multiple_of(size));
        require(aligned, "the elements are not aligned")?;
        let to = Region {
            on_device: true,
            ..to
        };
        Ok(Some(Self {
            to: Side::check(to, extent, Pointer::device_address)?,
            pattern,
            extent: extent.merged(&[to]),
        }))
    }

    pub(in crate::objects) fn run(&self, stream: &Stream) -> Result {
        self.to
            .require_right(stream.device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)?;
        let (to, extent) = (self.to.region, self.extent);
        if !(self.to.kind == Some(MemoryKind::Device) && self.to.has_plain_rows()) {
            return to
                .rows(extent)
                .try_for_each(|row| self.fill_row(stream, row));
        }
        // HIP 6 has a 2D fill only for bytes, so the filled rows are doubled by copying.
        let (pitch, height) = (to.row_pitch, extent.height);
        for slice in to.slices(extent) {
            self.fill_row(stream, slice)?;
            let mut filled = 1;
            while filled < height {
                let (next, rows) = (slice + (filled * pitch) as u64, filled.min(height - filled));
                // SAFETY: The rows are in an allocation, whose release waits for the device.
                unsafe {
                    stream
                        .hip
                        .copy_rows((next, pitch), (slice, pitch), extent.width, rows)
                }?;
                filled += rows;
            }
        }
        Ok(())
    }

    pub(in crate::objects) fn replay(&self, stream: &Stream) -> Result {
        let to = self.to.check_again(self.extent, Pointer::device_address)?;
        Self { to, ..*self }.run(stream)
    }

    pub(in crate::objects) fn device(&self) -> Option<usize> {
        self.to.device
    }

    /// The same fill as a program would ask for it. None has more than one slice.
    pub(in crate::objects) fn describe(&self) -> CUDA_MEMSET_NODE_PARAMS {
        CUDA_MEMSET_NODE_PARAMS {
            dst: self.to.region.address,
            pitch: self.to.region.row_pitch,
            value: match self.pattern {
                Pattern::U8(value) => value.into(),
                Pattern::U16(value) => value.into(),
                Pattern::U32(value) => value,
            },
            elementSize: self.pattern.size() as u32,
            width: self.extent.width / self.pattern.size(),
            height: self.extent.height,
        }
    }

    fn fill_row(&self, stream: &Stream, row: u64) -> Result {
        let (mut to, end) = (row, row + self.extent.width as u64);
        while to < end {
            let bytes = self.to.piece(to, (end - to) as usize);
            // SAFETY: The row is in an allocation, whose release waits for the device.
            unsafe {
                stream
                    .hip
                    .fill(to, self.pattern, bytes / self.pattern.size())
            }?;
            to += bytes as u64;
        }
        Ok(())
    }
}

impl Stream {
    pub fn fill(&self, to: Region, pattern: Pattern, extent: Extent, mode: Mode) -> Result {
        let Some(fill) = Memset::new(to, pattern, extent)? else {
            return Ok(());
        };
        mode.check_capture(self)?;
        let host_waits = fill.to.host_waits(mode);
        self.submit(&Operation::Fill(fill))?;
        if host_waits {
            self.synchronize()?;
        }
        Ok(())
    }
}
