//! A context's work as a whole: recording it in an event, and making all of it wait for one.

use std::sync::Arc;

use cuda_sys::CU_STREAM_NON_BLOCKING;
use parking_lot::Mutex;

use super::Context;
use crate::error::Result;
use crate::hip;
use crate::objects::device::Device;
use crate::objects::event::Event;
use crate::objects::graph::capture::Violation;
use crate::objects::handle::Object;
use crate::objects::stream::{Operation, Stream};

#[derive(Default)]
pub(in crate::objects) struct ContextOrder {
    /// Destroyed streams that may still have work.
    retired: Mutex<Vec<Arc<Stream>>>,
    /// What a new stream has to wait for.
    barriers: Mutex<Vec<Arc<hip::Event>>>,
}

impl ContextOrder {
    pub fn take(&self) -> Self {
        Self {
            retired: Mutex::new(std::mem::take(&mut self.retired.lock())),
            barriers: Mutex::new(std::mem::take(&mut self.barriers.lock())),
        }
    }

    /// Keeps a destroyed stream until its work is done, for which HIP might make the caller wait.
    pub fn retire(&self, stream: Arc<Stream>) {
        let mut retired = self.retired.lock();
        retired.push(stream);
        let done: Vec<_> = retired.extract_if(.., |stream| !stream.is_busy()).collect();
        drop(retired);
        drop(done);
    }

    /// The barriers that have not passed yet.
    pub fn barriers(&self) -> Vec<Arc<hip::Event>> {
        let mut barriers = self.barriers.lock();
        let passed: Vec<_> = barriers
            .extract_if(.., |event| event.is_done().unwrap_or(true))
            .collect();
        let pending = barriers.clone();
        drop(barriers);
        drop(passed);
        pending
    }
}

impl Device {
    /// Whether no stream has work, so that nothing would have to be waited for.
    pub(in crate::objects) fn is_idle(&self) -> bool {
        let mut contexts = Context::registry()
            .iter()
            .filter(|context| context.device.index == self.index);
        contexts.all(|context| !context.streams().iter().any(|stream| stream.is_busy()))
    }
}

impl Context {
    /// Every stream that can have work.
    pub(in crate::objects) fn streams(&self) -> Vec<Arc<Stream>> {
        let live = Stream::registry()
            .iter()
            .filter(|stream| stream.context == self.handle);
        let mut streams: Vec<_> = live.collect();
        streams.extend(self.order.retired.lock().iter().cloned());
        streams.push(self.legacy_stream.clone());
        streams
    }

    /// Records in `event` all the work that the context has now.
    pub fn record(&self, event: Arc<Event>) -> Result {
        self.check_usable()?;
        self.forbid_capture()?;
        let busy: Vec<_> = self
            .streams()
            .into_iter()
            .filter(|stream| stream.is_busy())
            .collect();
        self.in_temporary_stream(|own| {
            for stream in busy {
                own.hip.wait_for(&stream.mark()?)?;
            }
            own.submit(&Operation::RecordEvent(event))
        })
    }

    /// Makes all later work wait for the present record of `event`.
    pub fn wait_for(&self, event: Arc<Event>) -> Result {
        self.check_usable()?;
        let outside = self.forbid_capture();
        outside.and(event.forbid_ongoing_capture(Violation::Unsupported))?;
        // The program may record its event again before a new stream comes to wait.
        let barrier = Arc::new(self.in_temporary_stream(|own| {
            own.submit(&Operation::WaitEvent(event))?;
            own.mark()
        })?);
        self.order.barriers.lock().push(barrier.clone());
        for stream in self
            .streams()
            .iter()
            .filter(|stream| !stream.is_destroyed())
        {
            stream.hip.wait_for(&barrier)?;
        }
        Ok(())
    }

    /// For waits on the program's work, which would hold up later uses of a lasting stream.
    fn in_temporary_stream<T>(&self, work: impl FnOnce(&Stream) -> Result<T>) -> Result<T> {
        let stream = Stream::create(self, CU_STREAM_NON_BLOCKING.0, 0)?;
        let result = work(&stream);
        Stream::destroy(stream.handle)?;
        result
    }
}
