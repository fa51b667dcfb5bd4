//! An event: a point in a stream that can be waited for and timed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cuda_sys::*;
use parking_lot::Mutex;

use super::context::Context;
use super::graph::capture::CapturedRecord;
use super::handle::{Handle, Object, object};
use super::stream::Stream;
use crate::error::{Error, Result, require, require_flags};
use crate::hip;

pub struct Event {
    pub handle: Handle<Self>,
    pub(super) context: Handle<Context>,
    timed: bool,
    interprocess: bool,
    recorded: AtomicBool,
    /// Set if the last record was in a capture.
    pub(super) captured: Mutex<Option<CapturedRecord>>,
    pub(super) hip: hip::Event,
}

object!(Event, CUevent_st, Error::InvalidHandle("not an event"));

impl Event {
    pub fn create(context: &Context, flags: u32) -> Result<Arc<Self>> {
        let known = CU_EVENT_BLOCKING_SYNC.0 | CU_EVENT_DISABLE_TIMING.0 | CU_EVENT_INTERPROCESS.0;
        require_flags(flags, known)?;
        let timed = flags & CU_EVENT_DISABLE_TIMING.0 == 0;
        let interprocess = flags & CU_EVENT_INTERPROCESS.0 != 0;
        require(
            !(interprocess && timed),
            "an interprocess event cannot be timed",
        )?;
        let blocking = flags & CU_EVENT_BLOCKING_SYNC.0 != 0;
        let hip = match interprocess {
            true => hip::Event::interprocess(context.device.hip)?,
            false => hip::Event::new(context.device.hip, timed, blocking)?,
        };
        Ok(Self::register(context, hip, timed, interprocess))
    }

    pub fn import(context: &Context, handle: hip::IpcHandle) -> Result<Arc<Self>> {
        let hip = hip::Event::import(context.device.hip, handle)?;
        let event = Self::register(context, hip, false, false);
        event.recorded.store(true, Ordering::Release);
        Ok(event)
    }

    fn register(context: &Context, hip: hip::Event, timed: bool, interprocess: bool) -> Arc<Self> {
        Self::registry().insert(|handle| Self {
            handle,
            context: context.handle,
            timed,
            interprocess,
            recorded: AtomicBool::new(false),
            captured: Mutex::default(),
            hip,
        })
    }

    pub fn export(&self) -> Result<hip::IpcHandle> {
        if !self.interprocess {
            return Err(Error::InvalidHandle("not an interprocess event"));
        }
        let handle = self.hip.export()?;
        self.recorded.store(true, Ordering::Release);
        Ok(handle)
    }

    pub(super) fn record(&self, stream: &Stream) -> Result {
        if stream.context != self.context {
            return Err(Error::InvalidHandle(
                "the event and the stream are in different contexts",
            ));
        }
        self.hip.record(&stream.hip)?;
        self.recorded.store(true, Ordering::Release);
        *self.captured.lock() = None;
        Ok(())
    }

    /// Whether it may have been recorded outside a capture, as another process can do unseen.
    pub(super) fn is_recorded(&self) -> bool {
        self.recorded.load(Ordering::Acquire)
    }

    pub fn query(&self) -> Result {
        self.forbid_captured()?;
        self.context.get()?.after_query(self.hip.is_done())
    }

    pub fn synchronize(&self) -> Result {
        self.forbid_captured()?;
        self.context.get()?.after_wait(self.hip.synchronize())
    }

    pub fn milliseconds_since(&self, start: &Self) -> Result<f32> {
        start.forbid_captured().and(self.forbid_captured())?;
        let has_time = |event: &Self| event.timed && event.is_recorded();
        if !(has_time(start) && has_time(self)) {
            return Err(Error::InvalidHandle(
                "an event has no timing, or was never recorded",
            ));
        }
        start.query()?;
        self.query()?;
        Ok(self.hip.milliseconds_since(&start.hip)?)
    }
}
