//! A HIP event.

use std::ptr::null_mut;

use hip_sys::*;

use super::runtime::is_done;
use super::{Device, IpcHandle, Raw, Result, Stream};

pub struct Event {
    device: Device,
    pub(super) raw: Raw<ihipEvent_t>,
}

impl Event {
    /// With `blocking`, a thread that waits for the event sleeps and does not spin.
    pub fn new(device: Device, timed: bool, blocking: bool) -> Result<Self> {
        let timing = if timed { 0 } else { hipEventDisableTiming };
        let waiting = if blocking { hipEventBlockingSync } else { 0 };
        Self::with_flags(device, timing | waiting)
    }

    pub fn interprocess(device: Device) -> Result<Self> {
        Self::with_flags(device, hipEventDisableTiming | hipEventInterprocess)
    }

    fn with_flags(device: Device, flags: u32) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: The pointer is to a local.
        unsafe { call!(device, hipEventCreateWithFlags(&mut raw, flags)) }?;
        Ok(Self {
            device,
            raw: Raw(raw),
        })
    }

    pub fn import(device: Device, reserved: IpcHandle) -> Result<Self> {
        let (mut raw, handle) = (null_mut(), hipIpcEventHandle_t { reserved });
        // SAFETY: The pointer is to a local.
        unsafe { call!(device, hipIpcOpenEventHandle(&mut raw, handle)) }?;
        Ok(Self {
            device,
            raw: Raw(raw),
        })
    }

    pub fn export(&self) -> Result<IpcHandle> {
        let mut handle = hipIpcEventHandle_t { reserved: [0; 64] };
        // SAFETY: The event is alive, and the pointer is to a local.
        unsafe { call!(self.device, hipIpcGetEventHandle(&mut handle, self.raw.0)) }?;
        Ok(handle.reserved)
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
