//! What each host thread has: a stack of current contexts, and a default stream in each context.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use smallvec::SmallVec;

use super::context::Context;
use super::handle::{Borrowed, Handle};
use super::stream::Stream;
use crate::error::Result;

type ContextStack = SmallVec<[Handle<Context>; 16]>;

thread_local! {
    // Exit handlers run after thread-local destructors and still need the stack, so it has no
    // destructor. It owns memory only while it is deeper than its inline part.
    static CONTEXTS: RefCell<ManuallyDrop<ContextStack>> =
        const { RefCell::new(ManuallyDrop::new(SmallVec::new_const())) };
    static DEFAULT_STREAMS: RefCell<DefaultStreams> =
        const { RefCell::new(DefaultStreams(Vec::new())) };
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

pub fn current_context() -> Option<Handle<Context>> {
    CONTEXTS.with_borrow(|stack| stack.last().copied())
}

pub fn push_context(context: Handle<Context>) {
    CONTEXTS.with_borrow_mut(|stack| stack.push(context));
}

pub fn pop_context() -> Option<Handle<Context>> {
    CONTEXTS.with_borrow_mut(|stack| {
        let top = stack.pop();
        if stack.len() <= stack.inline_size() {
            stack.shrink_to_fit();
        }
        top
    })
}

pub(super) fn is_in_host_function() -> bool {
    IN_HOST_FUNCTION.get()
}

pub(super) fn run_host_function(function: impl FnOnce()) {
    IN_HOST_FUNCTION.set(true);
    function();
    IN_HOST_FUNCTION.set(false);
}

/// The calling thread's own default stream in `context`, unless the thread is ending.
#[inline(always)]
pub(super) fn default_stream(context: &Context) -> Result<Option<Borrowed<Stream>>> {
    if let Ok(Some(known)) = DEFAULT_STREAMS.try_with(|streams| streams.borrow().find(context))
        && let Ok(stream) = known.borrow()
    {
        return Ok(Some(stream));
    }
    let stream = DEFAULT_STREAMS.try_with(|streams| streams.borrow_mut().add(context));
    stream.ok().transpose()
}

struct DefaultStreams(Vec<(Handle<Context>, Handle<Stream>)>);

impl DefaultStreams {
    fn find(&self, context: &Context) -> Option<Handle<Stream>> {
        let known = self.0.iter().find(|(owner, _)| *owner == context.handle);
        known.map(|&(_, stream)| stream)
    }

    #[cold]
    fn add(&mut self, context: &Context) -> Result<Borrowed<Stream>> {
        // Resetting a context destroys its streams.
        self.0.retain(|(_, stream)| stream.get().is_ok());
        let spare = context.spare_streams.lock().pop();
        let stream = match spare.and_then(|spare| spare.get().ok()) {
            Some(stream) => stream,
            None => Stream::create(context, 0, 0)?,
        };
        self.0.push((context.handle, stream.handle));
        stream.handle.borrow()
    }
}

impl Drop for DefaultStreams {
    /// HIP's state for this thread may be gone, so the streams are handed on and not destroyed.
    fn drop(&mut self) {
        for (context, stream) in &self.0 {
            if let Ok(context) = context.get() {
                context.spare_streams.lock().push(*stream);
            }
        }
    }
}
