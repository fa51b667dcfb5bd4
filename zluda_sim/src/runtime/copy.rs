//! Copies and fills.

use std::{ptr, sync::Arc};

use super::{Error, Result, Runtime, Stream};
use crate::memory::{AddressSpace, Kind, Region};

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

    fn is_on_device(&self) -> bool {
        self.region
            .as_ref()
            .is_some_and(|region| matches!(region.kind, Kind::Device { .. }))
    }
}

impl Runtime {
    /// A copy that involves pageable memory always blocks. One within device memory never does,
    /// even if it is `synchronous`.
    ///
    /// # Safety
    /// An address that HIP does not know must be host memory that is valid for `bytes`.
    pub unsafe fn copy(
        &self,
        stream: &Stream,
        to: u64,
        from: u64,
        bytes: usize,
        synchronous: bool,
    ) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let (to, from) = (self.span(to, bytes)?, self.span(from, bytes)?);
        let pageable = to.region.is_none() || from.region.is_none();
        let blocks = pageable || (synchronous && !(to.is_on_device() && from.is_on_device()));
        if blocks {
            // Fails where waiting is forbidden, before there is work that would outlive the call.
            self.wait([])?;
        }
        let done = stream.submit(move || {
            // SAFETY: a region holds its span, and pageable memory is valid until we return.
            unsafe { ptr::copy(from.start(), to.start(), bytes) };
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
        stream.submit(move || {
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
