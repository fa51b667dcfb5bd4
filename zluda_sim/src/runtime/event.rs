//! Events: a point in a stream, and the time at which it passed.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use hip_sys::hipError_t;
use parking_lot::Mutex;

use super::{Device, Error, Result, Stream, queue::Point};

pub struct Event {
    device: &'static Device,
    timed: bool,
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
            record: Mutex::default(),
        }
    }

    pub fn record(&self, stream: &Stream) -> Result<()> {
        if stream.device.ordinal != self.device.ordinal {
            let reason = "an event is recorded in another device's stream";
            return Err(Error::explained(hipError_t::hipErrorInvalidHandle, reason));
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
