//! A HIP event.

use std::ptr::null_mut;

use hip_sys::{hipEventBlockingSync, hipEventDisableTiming, ihipEvent_t};

use super::runtime::is_done;
use super::{Device, Raw, Result, Stream};

pub struct Event {
    device: Device,
    pub(super) raw: Raw<ihipEvent_t>,
}

impl Event {
    /// With `blocking`, a thread that waits for the event sleeps and does not spin.
    pub fn new(device: Device, timed: bool, blocking: bool) -> Result<Self> {
        let timing = if timed { 0 } else { hipEventDisableTiming };
        let waiting = if blocking { hipEventBlockingSync } else { 0 };
        let mut raw = null_mut();
        // SAFETY: The pointer is to a local.
        unsafe { call!(device, hipEventCreateWithFlags(&mut raw, timing | waiting)) }?;
        Ok(Self {
            device,
            raw: Raw(raw),
        })
    }

    pub fn record(&self, stream: &Stream) -> Result {
        // SAFETY: Both handles are alive.
        unsafe { call!(self.device, hipEventRecord(self.raw.0, stream.raw.0)) }
    }

    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: The handle is alive.
        is_done(unsafe { call!(self.device, hipEventQuery(self.raw.0)) })
    }

    pub fn synchronize(&self) -> Result {
        // SAFETY: The handle is alive.
        unsafe { call!(self.device, hipEventSynchronize(self.raw.0)) }
    }

    pub fn milliseconds_since(&self, start: &Self) -> Result<f32> {
        let (mut time, start, end) = (0.0, start.raw.0, self.raw.0);
        // SAFETY: Both handles are alive, and the pointer is to a local.
        unsafe { call!(self.device, hipEventElapsedTime(&mut time, start, end)) }?;
        Ok(time)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: This is the last use of the handle.
        unsafe { release!(self.device, hipEventDestroy(self.raw.0)) }
    }
}
