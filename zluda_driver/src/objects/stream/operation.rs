//! All that a stream can be asked to do, as values.
//!
//! An operation's arguments are checked when it is made, and it can be submitted any number of
//! times. [`Stream::submit`] is the one way in which a program's work reaches a stream,
//! or the graph that the stream is capturing.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;

use cuda_sys::{CUDA_SUCCESS, CUresult};

use super::{Signal, Stream};
use crate::error::Result;
use crate::objects::event::Event;
use crate::objects::launch::Launch;
use crate::objects::memory::{Allocation, GraphBlock, Pool};
use crate::objects::thread;
use crate::objects::transfer::{Memcpy, Memset};

/// It borrows from the call that makes it, so that a launch allocates nothing.
pub enum Operation<'a> {
    Launch(&'a Launch<'a>),
    Copy(Memcpy),
    Fill(Memset),
    /// Runs on one of HIP's threads, and must not panic. It is given the code of a fault that a
    /// kernel has recorded. After a fault that stops HIP, it never runs.
    HostFunction(Arc<dyn Fn(CUresult) + Send + Sync>),
    RecordEvent(Arc<Event>),
    WaitEvent(Arc<Event>),
    Allocate {
        pool: Arc<Pool>,
        size: usize,
        /// Where submitting the operation leaves its result.
        address: &'a Cell<u64>,
    },
    Free(u64),
    /// A wait for a value, a write of one, or a barrier.
    Signal(Signal),
}

impl Stream {
    pub fn submit(&self, operation: &Operation) -> Result {
        match self.intercept(operation)? {
            true => Ok(()),
            false => self.run(operation),
        }
    }

    /// Queues a program's host function, which does not run after a fault.
    ///
    /// # Safety
    ///
    /// The function must be safe to call with `data`, on any thread.
    pub(in crate::objects) unsafe fn call_host(
        &self,
        function: unsafe extern "C" fn(*mut c_void),
        data: usize,
    ) -> Result {
        self.run(&Operation::HostFunction(Arc::new(move |status| {
            if status == CUDA_SUCCESS {
                // SAFETY: The caller vouches for the call.
                unsafe { function(data as *mut c_void) }
            }
        })))
    }

    /// For a stream that is known not to be capturing.
    pub(in crate::objects) fn run(&self, operation: &Operation) -> Result {
        let context = self.context.borrow()?;
        let runtime = context.runtime();
        // HIP knows nothing of the faults that kernels record themselves.
        runtime.check()?;
        match operation {
            Operation::Launch(launch) => launch.run_for_program(self, &context, &runtime),
            Operation::Copy(copy) => copy.run(self),
            Operation::Fill(fill) => fill.run(self),
            Operation::HostFunction(function) => {
                let function = function.clone();
                // Weak, because HIP's thread must not be the one to free its memory.
                let runtime = Arc::downgrade(&runtime);
                Ok(self.hip.run_on_host(move || {
                    let fault = runtime
                        .upgrade()
                        .and_then(|runtime| runtime.collect().err());
                    let status = fault.map_or(CUDA_SUCCESS, |fault| fault.code());
                    thread::run_host_function(|| function(status));
                })?)
            }
            Operation::Allocate {
                pool,
                size,
                address,
            } => pool.allocate(*size, self).map(|start| address.set(start)),
            Operation::Free(address) => match GraphBlock::at(*address) {
                Some(block) => block.free(Some(self)),
                None => Allocation::freeable_at(*address)?.free_in(self),
            },
            Operation::Signal(signal) => signal.run(self),
            Operation::RecordEvent(event) => event.record(self),
            Operation::WaitEvent(event) => Ok(self.hip.wait_for(&event.hip)?),
        }
    }
}
