//! The calls that a capture forbids. Each such call invalidates the captures that it conflicts with.

use std::cell::Cell;

use cuda_sys::*;

use super::{Capture, ongoing};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::event::Event;
use crate::objects::stream::Stream;

thread_local! {
    static MODE: Cell<CUstreamCaptureMode> = const { Cell::new(CU_STREAM_CAPTURE_MODE_GLOBAL) };
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Violation {
    #[error("the call cannot be captured, or is not allowed during a capture")]
    Unsupported,
    #[error("an earlier error invalidated the capture")]
    Invalidated,
    #[error("the event belongs to another capture")]
    Merge,
    #[error("the capture began in another stream")]
    Unmatched,
    #[error("the first stream of the capture does not wait for all the captured work")]
    Unjoined,
    #[error("the event was recorded outside the capture")]
    Isolation,
    #[error("the legacy stream would depend on a capturing stream")]
    Implicit,
    #[error("the event was last recorded in a capture")]
    CapturedEvent,
    #[error("another thread began the capture")]
    WrongThread,
}

impl Violation {
    pub fn code(self) -> CUresult {
        match self {
            Self::Unsupported => CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            Self::Invalidated => CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,
            Self::Merge => CUDA_ERROR_STREAM_CAPTURE_MERGE,
            Self::Unmatched => CUDA_ERROR_STREAM_CAPTURE_UNMATCHED,
            Self::Unjoined => CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
            Self::Isolation => CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
            Self::Implicit => CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
            Self::CapturedEvent => CUDA_ERROR_CAPTURED_EVENT,
            Self::WrongThread => CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD,
        }
    }
}

pub(super) fn check_mode(mode: CUstreamCaptureMode) -> Result {
    require(mode.0 <= CU_STREAM_CAPTURE_MODE_RELAXED.0, "unknown mode")
}

pub fn exchange_mode(mode: CUstreamCaptureMode) -> Result<CUstreamCaptureMode> {
    check_mode(mode).map(|()| MODE.replace(mode))
}

fn forbid_in(
    captures: &mut [Capture],
    violation: Violation,
    conflicts: impl Fn(&Capture) -> bool,
) -> Result {
    let mut result = Ok(());
    for capture in captures.iter_mut().filter(|capture| conflicts(capture)) {
        result = Err(capture.invalidate(violation));
    }
    result
}

fn forbid(violation: Violation, conflicts: impl Fn(&Capture) -> bool) -> Result {
    ongoing().map_or(Ok(()), |mut all| forbid_in(&mut all, violation, conflicts))
}

pub(super) fn forbid_implicit(captures: &mut [Capture], stream: &Stream) -> Result {
    forbid_in(captures, Violation::Implicit, |c| c.blocks(stream))
}

/// For a call that a graph would not repeat, such as an allocation. The modes say who may make it.
pub fn forbid_unsafe_call() -> Result {
    forbid(Violation::Unsupported, |capture| {
        let is_own = capture.thread == std::thread::current().id();
        match (MODE.get(), capture.mode) {
            (CU_STREAM_CAPTURE_MODE_RELAXED, _) | (_, CU_STREAM_CAPTURE_MODE_RELAXED) => false,
            (CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_GLOBAL) => true,
            _ => is_own,
        }
    })
}

impl Capture {
    /// Whether `stream` is a legacy stream that would have to wait for the capture.
    pub(super) fn blocks(&self, stream: &Stream) -> bool {
        let mut members = self.members.iter();
        stream.is_legacy() && members.any(|m| m.is_blocking && m.context == stream.context)
    }
}

impl Stream {
    /// For a call on this stream that cannot become a node.
    pub fn forbid_capture(&self) -> Result {
        forbid(Violation::Implicit, |capture| capture.blocks(self))?;
        forbid(Violation::Unsupported, |capture| {
            capture.members.iter().any(|m| m.stream == self.id)
        })
    }
}

impl Context {
    /// For a call on all the context's streams.
    pub fn forbid_capture(&self) -> Result {
        forbid(Violation::Unsupported, |capture| {
            capture.members.iter().any(|m| m.context == self.handle)
        })
    }
}

impl Event {
    /// For a call that needs the event to stand for work that runs.
    pub fn forbid_captured(&self) -> Result {
        if self.captured.lock().is_none() {
            return Ok(());
        }
        self.forbid_ongoing_capture(Violation::CapturedEvent)?;
        Err(Violation::CapturedEvent.into())
    }

    pub fn forbid_ongoing_capture(&self, violation: Violation) -> Result {
        let id = self.captured.lock().as_ref().map(|record| record.capture);
        forbid(violation, |capture| Some(capture.id) == id)
    }
}
