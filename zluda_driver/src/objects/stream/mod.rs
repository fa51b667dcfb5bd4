//! A stream of work.
//!
//! The legacy stream is HIP's null stream, which has the same rule: it and the blocking streams wait
//! for each other. A thread's own default stream is a blocking stream like any other.

mod attributes;
mod operation;
mod resolve;
mod signal;

use std::sync::Arc;

use cuda_sys::*;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use attributes::Attributes;
pub use operation::Operation;
pub use resolve::BorrowedStream;
pub use signal::{Signal, Word};

use super::context::Context;
use super::device::Device;
use super::graph::capture::Involvement;
use super::handle::{Handle, Object, object};
use super::memory::Scratch;
use super::unique_id;
use crate::error::{Error, Result, require_flags};
use crate::hip;

pub struct Stream {
    pub handle: Handle<Self>,
    pub id: u64,
    pub context: Handle<Context>,
    pub device: &'static Device,
    pub flags: u32,
    attributes: Mutex<Attributes>,
    pub(in crate::objects) hip: hip::Stream,
    pub(in crate::objects) grid_workspace: OnceCell<Scratch>,
    pub(in crate::objects) captures: Involvement,
}

object!(Stream, CUstream_st, Error::InvalidHandle("not a stream"));

impl Stream {
    pub fn create(context: &Context, flags: u32, priority: i32) -> Result<Arc<Self>> {
        require_flags(flags, CU_STREAM_NON_BLOCKING.0)?;
        let device = context.device;
        let priority = Self::clamp_priority(device, priority)?;
        let hip = hip::Stream::new(device.hip, flags == CU_STREAM_DEFAULT.0, priority)?;
        let stream = Self::registry().insert(|handle| Self {
            handle,
            id: unique_id(),
            grid_workspace: OnceCell::new(),
            captures: Involvement::default(),
            context: context.handle,
            device,
            flags,
            attributes: Mutex::new(Attributes::new(priority)),
            hip,
        });
        for barrier in context.order.barriers() {
            stream.hip.wait_for(&barrier)?;
        }
        Ok(stream)
    }

    /// Makes the handle stale. The stream's work still runs.
    pub fn destroy(handle: Handle<Self>) -> Result {
        let stream = handle.remove()?;
        stream.leave_capture();
        if let Ok(context) = stream.context.get() {
            context.order.retire(stream);
        }
        Ok(())
    }

    pub fn is_legacy(&self) -> bool {
        self.handle.raw() == CU_STREAM_LEGACY
    }

    pub(in crate::objects) fn is_destroyed(&self) -> bool {
        !self.is_legacy() && self.handle.get().is_err()
    }

    pub(in crate::objects) fn legacy(
        context: Handle<Context>,
        device: &'static Device,
    ) -> Arc<Self> {
        Arc::new(Self {
            handle: Handle::from_raw(CU_STREAM_LEGACY),
            id: unique_id(),
            grid_workspace: OnceCell::new(),
            captures: Involvement::default(),
            context,
            device,
            flags: CU_STREAM_DEFAULT.0,
            attributes: Mutex::new(Attributes::new(0)),
            hip: hip::Stream::null(device.hip),
        })
    }

    /// The least and the greatest priority. In CUDA the least is the default one, zero.
    pub fn priority_range(device: &Device) -> Result<(i32, i32)> {
        Ok((0, device.hip.stream_priorities()?.1.min(0)))
    }

    fn clamp_priority(device: &Device, priority: i32) -> Result<i32> {
        let (least, greatest) = Self::priority_range(device)?;
        Ok(priority.min(least).max(greatest))
    }

    /// After a fault, no stream is.
    pub(in crate::objects) fn is_busy(&self) -> bool {
        !self.hip.is_done().unwrap_or(true)
    }

    /// An event for the driver's own use, which passes when the stream's present work is done.
    pub(in crate::objects) fn mark(&self) -> Result<hip::Event> {
        let event = hip::Event::new(self.device.hip, false, false)?;
        event.record(&self.hip)?;
        Ok(event)
    }

    pub fn query(&self) -> Result {
        self.context.get()?.after_query(self.hip.is_done())
    }

    pub fn synchronize(&self) -> Result {
        self.context.get()?.after_wait(self.hip.synchronize())
    }
}
