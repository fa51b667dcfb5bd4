//! A copy between any two kinds of memory.

use cuda_sys::*;

use super::{Extent, Mode, Region, Side};
use crate::error::Result;
use crate::objects::memory::{MemoryKind, Pointer};
use crate::objects::stream::{Operation, Stream};

#[derive(Clone)]
pub struct Memcpy {
    to: Side,
    from: Side,
    extent: Extent,
}

impl Memcpy {
    /// Checks a copy. An empty one is None.
    ///
    /// # Safety
    ///
    /// A region that is in no allocation must be valid host memory whenever the copy is submitted.
    pub unsafe fn new(to: Region, from: Region, extent: Extent) -> Result<Option<Self>> {
        if extent.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            to: Side::check(to, extent, Pointer::address)?,
            from: Side::check(from, extent, Pointer::address)?,
            extent: extent.merged(&[to, from]),
        }))
    }

    pub(in crate::objects) fn run(&self, stream: &Stream) -> Result {
        self.to
            .require_right(stream.device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)?;
        self.from
            .require_right(stream.device, CU_MEM_ACCESS_FLAGS_PROT_READ)?;
        let queued = self.enqueue(stream);
        // A program may use pageable memory as soon as even an asynchronous copy returns.
        if self.is_pageable() {
            stream.synchronize()?;
        }
        queued
    }

    /// Runs the copy for a graph, whose earlier nodes may be what writes its source.
    pub(in crate::objects) fn replay(&self, stream: &Stream) -> Result {
        let copy = Self {
            to: self.to.check_again(self.extent, Pointer::address)?,
            from: self.from.check_again(self.extent, Pointer::address)?,
            ..*self
        };
        // HIP may read pageable memory as soon as it is asked.
        if copy.from.kind.is_none() {
            stream.synchronize()?;
        }
        copy.run(stream)
    }

    pub(in crate::objects) fn devices(&self) -> [Option<usize>; 2] {
        [self.to.device, self.from.device]
    }

    /// The same copy as a program would ask for it, with an array as the memory that it is.
    pub(in crate::objects) fn describe(&self) -> CUDA_MEMCPY3D {
        let Extent {
            width,
            height,
            depth,
        } = self.extent;
        let place = |side: &Side| {
            let Region {
                address,
                row_pitch,
                slice_pitch,
                ..
            } = side.region;
            let (pitch, rows) = match (height, depth) {
                (1, 1) => (width, 1),
                (1, _) => (slice_pitch, 1),
                (_, 1) => (row_pitch, height),
                _ => (row_pitch, slice_pitch / row_pitch),
            };
            match side.device {
                Some(_) => (
                    CU_MEMORYTYPE_DEVICE,
                    std::ptr::null_mut(),
                    address,
                    pitch,
                    rows,
                ),
                None => (CU_MEMORYTYPE_HOST, address as *mut _, 0, pitch, rows),
            }
        };
        let mut raw = CUDA_MEMCPY3D {
            WidthInBytes: width,
            Height: height,
            Depth: depth,
            ..Default::default()
        };
        (
            raw.dstMemoryType,
            raw.dstHost,
            raw.dstDevice,
            raw.dstPitch,
            raw.dstHeight,
        ) = place(&self.to);
        (
            raw.srcMemoryType,
            raw.srcHost,
            raw.srcDevice,
            raw.srcPitch,
            raw.srcHeight,
        ) = place(&self.from);
        raw
    }

    fn enqueue(&self, stream: &Stream) -> Result {
        let (to, from, extent) = (self.to.region, self.from.region, self.extent);
        let Extent { width, height, .. } = extent;
        if height > 1 && self.to.has_plain_rows() && self.from.has_plain_rows() {
            for (target, source) in to.slices(extent).zip(from.slices(extent)) {
                let (to, from) = ((target, to.row_pitch), (source, from.row_pitch));
                // SAFETY: The rows are in an allocation, whose release waits for the device, or
                // else they are the program's and `run` waits.
                unsafe { stream.hip.copy_rows(to, from, width, height) }?;
            }
            return Ok(());
        }
        for (to, from) in to.rows(extent).zip(from.rows(extent)) {
            let mut done = 0;
            while done < width {
                let (to, from) = (to + done as u64, from + done as u64);
                let bytes = self.from.piece(from, self.to.piece(to, width - done));
                // SAFETY: As above.
                unsafe { stream.hip.copy(to, from, bytes) }?;
                done += bytes;
            }
        }
        Ok(())
    }

    fn is_pageable(&self) -> bool {
        self.to.kind.is_none() || self.from.kind.is_none()
    }

    /// Whether the call has to wait, where submitting the copy does not.
    fn host_waits(&self, mode: Mode) -> bool {
        let sides = [&self.to, &self.from];
        let on_host = sides
            .iter()
            .all(|side| side.kind.is_some_and(MemoryKind::is_host));
        !self.is_pageable() && (on_host || sides.iter().any(|side| side.host_waits(mode)))
    }
}

impl Stream {
    /// # Safety
    ///
    /// A region that is in no allocation must be valid host memory.
    pub unsafe fn copy(&self, to: Region, from: Region, extent: Extent, mode: Mode) -> Result {
        // SAFETY: The copy is submitted before this returns.
        let Some(copy) = unsafe { Memcpy::new(to, from, extent) }? else {
            return Ok(());
        };
        mode.check_capture(self)?;
        let host_waits = copy.host_waits(mode);
        self.submit(&Operation::Copy(copy))?;
        if host_waits {
            self.synchronize()?;
        }
        Ok(())
    }
}
