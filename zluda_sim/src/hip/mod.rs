//! The exported functions. Each checks its pointers, catches panics and calls the runtime.
//!
//! They have the contracts of HIP's functions of the same names. `Option<&mut MaybeUninit<T>>`
//! stands for a pointer to a result, which may be null.

#![allow(non_snake_case)]

mod checks;
mod device;
mod errors;
mod event;
mod ipc;
mod memory;
mod module;
mod properties;
mod stream;
mod virtual_memory;

use std::{
    mem::MaybeUninit,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use hip_sys::{hipError_t, hipStream_t, sim::Counters};

use crate::runtime::{Error, Result, Runtime, Stream, report};

type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

fn call(body: impl FnOnce(&'static Runtime) -> Result<()>) -> hipError_t {
    let checked = || {
        let runtime = Runtime::get()?;
        runtime.check_health()?;
        body(runtime)
    };
    match catch_unwind(AssertUnwindSafe(checked)) {
        Ok(Ok(())) => hipError_t::hipSuccess,
        Ok(Err(error)) => report(error),
        Err(_) => hipError_t::hipErrorUnknown,
    }
}

/// A call with one result. `body` runs only if there is a place for it.
fn answer<T>(out: Out<T>, body: impl FnOnce(&'static Runtime) -> Result<T>) -> hipError_t {
    call(|runtime| {
        out.ok_or(Error::INVALID_VALUE)?.write(body(runtime)?);
        Ok(())
    })
}

fn handle<T>(number: usize) -> *mut T {
    std::ptr::without_provenance_mut(number)
}

fn find_stream(runtime: &'static Runtime, stream: hipStream_t) -> Result<Arc<Stream>> {
    if stream.is_null() {
        return Ok(Arc::new(Stream::null(runtime.current_device())));
    }
    runtime.streams.get(stream.addr())
}

fn check_flags(flags: u32, known: u32) -> Result<()> {
    if flags & !known == 0 {
        Ok(())
    } else {
        Err(Error::INVALID_VALUE)
    }
}

#[unsafe(no_mangle)]
extern "C" fn zludaSimCounters() -> Counters {
    Runtime::get()
        .map(|runtime| *runtime.counters.lock())
        .unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn zludaSimTallyLaunches(tally: Option<&'static hip_sys::sim::Tally>) {
    crate::tally::choose(tally);
}
