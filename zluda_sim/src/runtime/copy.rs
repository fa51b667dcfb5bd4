//! Copies and fills.

use std::{ptr, sync::Arc};

use hip_sys::hipError_t;

use super::{Error, Result, Runtime, Stream};
use crate::memory::{AddressSpace, Kind, Region, Watch};

/// The shape of a copy, in bytes.
#[derive(Clone, Copy)]
pub struct Rows {
    pub width: usize,
    pub height: usize,
    pub to_pitch: usize,
    pub from_pitch: usize,
}

impl Rows {
    pub fn one(width: usize) -> Self {
        Self {
            width,
            height: 1,
            to_pitch: 0,
            from_pitch: 0,
        }
    }

    /// From the first byte to the last. No allocation holds a length that saturates.
    fn len(self, pitch: usize) -> usize {
        pitch
            .saturating_mul(self.height - 1)
            .saturating_add(self.width)
    }
}

/// One side of a copy or fill.
struct Span {
    host: usize,
    /// Absent for pageable memory. It keeps the bytes alive while the work is queued.
    region: Option<Arc<Region>>,
}

impl Span {
    fn start(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.host)
    }

    /// The watch on its allocation, if there is one, and its offset in that.
    fn watch(&self) -> Option<(&Watch, u64)> {
        let region = self.region.as_ref()?;
        Some((
            region.watch.get()?,
            self.host as u64 - region.host_address(),
        ))
    }

    /// Notes which bytes a copy from `source` leaves written.
    fn note_copy(&self, source: &Self, rows: Rows) {
        let Some((watch, offset)) = self.watch() else {
            return;
        };
        for y in 0..rows.height {
            let start = offset + (y * rows.to_pitch) as u64;
            let range = start..start + rows.width as u64;
            match source.watch() {
                Some((source, from)) => {
                    watch.copy(range, source, from + (y * rows.from_pitch) as u64)
                }
                None => watch.write(range),
            }
        }
    }

    fn is_on_device(&self) -> bool {
        self.region.as_ref().is_some_and(|region| {
            matches!(
                region.kind,
                Kind::Device { .. } | Kind::Imported { .. } | Kind::Virtual { .. }
            )
        })
    }

    /// A copy reaches a peer's memory unasked, but needs a right to virtual memory.
    fn check_right(&self, has_right: impl FnOnce(&Region) -> bool) -> Result<()> {
        match &self.region {
            Some(region) if matches!(region.kind, Kind::Virtual { .. }) && !has_right(region) => {
                Err(Error::explained(
                    hipError_t::hipErrorUnknown,
                    "a copy or fill lacks the right to its virtual memory",
                ))
            }
            _ => Ok(()),
        }
    }
}

impl Runtime {
    /// A copy that involves pageable memory always blocks. One within device memory never does,
    /// even if it is `synchronous`.
    ///
    /// # Safety
    /// An address that HIP does not know must be host memory that is valid for `rows`.
    pub unsafe fn copy(
        &self,
        stream: &Stream,
        to: u64,
        from: u64,
        rows: Rows,
        synchronous: bool,
    ) -> Result<()> {
        if rows.width == 0 || rows.height == 0 {
            return Ok(());
        }
        let to = self.span(to, rows.len(rows.to_pitch))?;
        let from = self.span(from, rows.len(rows.from_pitch))?;
        to.check_right(|region| stream.device.accessor().writes(region))?;
        from.check_right(|region| stream.device.accessor().reads(region))?;
        let pageable = to.region.is_none() || from.region.is_none();
        let blocks = pageable || (synchronous && !(to.is_on_device() && from.is_on_device()));
        if blocks {
            // Fails where waiting is forbidden, before there is work that would outlive the call.
            self.wait([])?;
        }
        let done = stream.submit(move || {
            to.note_copy(&from, rows);
            for y in 0..rows.height {
                let to = to.start().wrapping_add(y * rows.to_pitch);
                let from = from.start().wrapping_add(y * rows.from_pitch);
                // SAFETY: a region holds its span, and pageable memory is valid until we return.
                unsafe { ptr::copy(from, to, rows.width) };
            }
            Ok(())
        })?;
        if blocks { self.wait([done]) } else { Ok(()) }
    }

    pub fn fill<const SIZE: usize>(
        &self,
        stream: &Stream,
        to: u64,
        value: [u8; SIZE],
        count: usize,
    ) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let to = self.span(to, count.checked_mul(SIZE).ok_or(Error::INVALID_VALUE)?)?;
        if to.region.is_none() {
            return Err(Error::INVALID_VALUE);
        }
        to.check_right(|region| stream.device.accessor().writes(region))?;
        stream.submit(move || {
            if let Some((watch, offset)) = to.watch() {
                watch.write(offset..offset + (count * SIZE) as u64);
            }
            let start = to.start().cast::<[u8; SIZE]>();
            for index in 0..count {
                // SAFETY: the region holds all `count` elements.
                unsafe { start.add(index).write(value) };
            }
            Ok(())
        })?;
        Ok(())
    }

    fn span(&self, address: u64, bytes: usize) -> Result<Span> {
        let known = self.space.find(address).map(|region| (region, address));
        match known.or_else(|| self.mapping_of(address)) {
            Some((region, address)) => {
                let host = region
                    .locate(address, bytes as u64)
                    .ok_or(Error::INVALID_VALUE)?;
                Ok(Span {
                    host: host.expose_provenance(),
                    region: Some(region),
                })
            }
            None if address == 0 || AddressSpace::is_device_address(address) => {
                Err(Error::INVALID_VALUE)
            }
            None => Ok(Span {
                host: address as usize,
                region: None,
            }),
        }
    }
}
