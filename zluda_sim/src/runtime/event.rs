//! Events: a point in a stream, and the time at which it passed.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use hip_sys::hipError_t;
use parking_lot::Mutex;

use super::{Device, Error, Result, SharedEvent, Stream, queue::Point};

pub struct Event {
    device: &'static Device,
    timed: bool,
    /// Takes the place of `record` in an event that other processes can use.
    pub shared: Option<Arc<SharedEvent>>,
    record: Mutex<Option<Record>>,
}

struct Record {
    point: Point,
    time: Arc<OnceLock<Instant>>,
}

impl Event {
    pub fn new(device: &'static Device, timed: bool) -> Self {
        Self {
            device,
            timed,
            shared: None,
            record: Mutex::default(),
        }
    }

    pub fn interprocess(device: &'static Device, shared: SharedEvent) -> Self {
        Self {
            shared: Some(shared.into()),
            ..Self::new(device, false)
        }
    }

    pub fn record(&self, stream: &Stream) -> Result<()> {
        if stream.device.ordinal != self.device.ordinal {
            let reason = "an event is recorded in another device's stream";
            return Err(Error::explained(hipError_t::hipErrorInvalidHandle, reason));
        }
        if let Some(shared) = &self.shared {
            return shared.record(stream);
        }
        let time = Arc::new(OnceLock::new());
        let stamp = time.clone();
        let point = stream.submit(move || {
            stamp.get_or_init(Instant::now);
            Ok(())
        })?;
        *self.record.lock() = Some(Record { point, time });
        Ok(())
    }

    /// `None` if it was never recorded, which counts as having passed.
    pub fn point(&self) -> Option<Point> {
        self.record
            .lock()
            .as_ref()
            .map(|record| record.point.clone())
    }

    /// Makes later work in `stream` follow the present record.
    pub fn hold_up(&self, stream: &Stream) -> Result<()> {
        // HIP 6 blocks the caller, and not the stream.
        if let Some(shared) = &self.shared {
            return shared.synchronize();
        }
        stream.submit_after(self.point(), || Ok(())).map(drop)
    }

    pub fn milliseconds_until(&self, later: &Self) -> Result<f32> {
        let stamp = |event: &Self| {
            let time = event
                .record
                .lock()
                .as_ref()
                .map(|record| record.time.get().copied());
            time.filter(|_| event.timed && event.device.ordinal == self.device.ordinal)
                .ok_or(hipError_t::hipErrorInvalidHandle)
        };
        let (start, end) = stamp(self)?
            .zip(stamp(later)?)
            .ok_or(hipError_t::hipErrorNotReady)?;
        // Each difference stops at zero.
        Ok(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1000.0)
    }
}
