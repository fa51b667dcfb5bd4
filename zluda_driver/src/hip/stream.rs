//! A HIP stream, and the copies, fills and host functions that it runs.

use std::ffi::c_void;
use std::ptr::null_mut;

use hip_sys::{hipMemcpyKind, hipStreamDefault, hipStreamNonBlocking, ihipStream_t};

use super::runtime::is_done;
use super::{Device, Event, Raw, Result};

/// HIP refuses a pitch that reaches its `memPitch`.
pub const MAX_PITCH: usize = i32::MAX as usize - 1;

pub struct Stream {
    pub(super) device: Device,
    pub(super) raw: Raw<ihipStream_t>,
}

/// The element that a fill repeats.
#[derive(Clone, Copy)]
pub enum Pattern {
    U8(u8),
    U16(u16),
    U32(u32),
}

impl Pattern {
    pub fn size(self) -> usize {
        match self {
            Self::U8(_) => 1,
            Self::U16(_) => 2,
            Self::U32(_) => 4,
        }
    }
}

impl Stream {
    /// The device's null stream, which waits for the blocking streams as they wait for it.
    pub fn null(device: Device) -> Self {
        Self {
            device,
            raw: Raw(null_mut()),
        }
    }

    pub fn new(device: Device, blocking: bool, priority: i32) -> Result<Self> {
        let flags = if blocking {
            hipStreamDefault
        } else {
            hipStreamNonBlocking
        };
        let mut raw = null_mut();
        // SAFETY: The pointer is to a local.
        unsafe {
            call!(
                device,
                hipStreamCreateWithPriority(&mut raw, flags, priority)
            )
        }?;
        Ok(Self {
            device,
            raw: Raw(raw),
        })
    }

    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: The handle is alive.
        is_done(unsafe { call!(self.device, hipStreamQuery(self.raw.0)) })
    }

    pub fn synchronize(&self) -> Result {
        // SAFETY: The handle is alive.
        unsafe { call!(self.device, hipStreamSynchronize(self.raw.0)) }
    }

    pub fn wait_for(&self, event: &Event) -> Result {
        // SAFETY: Both handles are alive.
        unsafe { call!(self.device, hipStreamWaitEvent(self.raw.0, event.raw.0, 0)) }
    }

    /// # Safety
    ///
    /// Both ranges must be host or device memory that stays valid until the copy has run.
    pub unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result {
        let (to, from) = (to as *mut c_void, from as *const c_void);
        let (kind, stream) = (hipMemcpyKind::hipMemcpyDefault, self.raw.0);
        // SAFETY: The caller vouches for the ranges.
        unsafe { call!(self.device, hipMemcpyAsync(to, from, bytes, kind, stream)) }
    }

    /// Copies `height` rows. Each side is an address and a pitch of at most [`MAX_PITCH`].
    ///
    /// # Safety
    ///
    /// As for [`copy`](Self::copy), for each row.
    pub unsafe fn copy_rows(
        &self,
        to: (u64, usize),
        from: (u64, usize),
        width: usize,
        height: usize,
    ) -> Result {
        let (target, source) = (to.0 as *mut c_void, from.0 as *const c_void);
        let (kind, stream) = (hipMemcpyKind::hipMemcpyDefault, self.raw.0);
        // SAFETY: The caller vouches for the rows.
        unsafe {
            call!(
                self.device,
                hipMemcpy2DAsync(target, to.1, source, from.1, width, height, kind, stream)
            )
        }
    }

    /// # Safety
    ///
    /// The `count` elements must be memory that the device can write until the fill has run.
    pub unsafe fn fill(&self, to: u64, pattern: Pattern, count: usize) -> Result {
        let (device, to, stream) = (self.device, to as *mut c_void, self.raw.0);
        // SAFETY: The caller vouches for the range.
        unsafe {
            match pattern {
                Pattern::U8(v) => call!(device, hipMemsetD8Async(to, v, count, stream)),
                Pattern::U16(v) => call!(device, hipMemsetD16Async(to, v, count, stream)),
                Pattern::U32(v) => call!(device, hipMemsetD32Async(to, v as i32, count, stream)),
            }
        }
    }

    /// Runs `function`, which must not panic, on one of HIP's threads. After a fault it never runs.
    pub fn run_on_host<F: FnOnce() + Send + 'static>(&self, function: F) -> Result {
        unsafe extern "C" fn run<F: FnOnce()>(function: *mut c_void) {
            // SAFETY: This is the box made below, and HIP runs a host function once.
            (unsafe { Box::from_raw(function.cast::<F>()) })()
        }

        let function = Box::into_raw(Box::new(function));
        // SAFETY: The handle is alive, and `run` expects this argument.
        let queued = unsafe {
            call!(
                self.device,
                hipLaunchHostFunc(self.raw.0, Some(run::<F>), function.cast())
            )
        };
        // SAFETY: HIP refused the box, so it is still ours.
        queued.inspect_err(|_| drop(unsafe { Box::from_raw(function) }))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !self.raw.0.is_null() {
            // SAFETY: This is the last use of the handle. Its pending work still runs.
            unsafe { release!(self.device, hipStreamDestroy(self.raw.0)) }
        }
    }
}
