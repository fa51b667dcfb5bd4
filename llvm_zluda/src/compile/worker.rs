//! Runs a job on a thread that can be given up.
//!
//! LLVM ends the process as soon as its fatal-error handler returns, and its frames cannot be
//! unwound. So our handler reports to the waiting caller and parks the thread for good. That leaks
//! the thread and what it had allocated, but other compilations share nothing with it.

use std::{
    any::Any,
    cell::Cell,
    ffi::{CStr, c_char},
    io::{self, Write},
    sync::{Once, mpsc},
    thread,
};

use inkwell::support::error_handling::install_fatal_error_handler;

use super::Error;
use crate::os;

/// LLVM recurses along chains of instructions. Only the pages that it touches cost memory.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    /// On a worker, where to report a fatal error.
    static FATAL_ERRORS: Cell<Option<mpsc::Sender<String>>> = const { Cell::new(None) };
}

pub(super) fn run<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    os::load_llvm()?;
    static INSTALL: Once = Once::new();
    // SAFETY: the handler does not unwind. It belongs to our private copy of LLVM, so the host
    // program's own LLVM, if it has one, is not affected.
    INSTALL.call_once(|| unsafe { install_fatal_error_handler(on_fatal_error) });

    let (sender, fatal_error) = mpsc::channel();
    let worker = thread::Builder::new()
        .name("zluda-compiler".into())
        .stack_size(STACK_BYTES)
        .spawn(move || {
            FATAL_ERRORS.set(Some(sender));
            job()
        })
        .map_err(|error| Error::NoThread(error.to_string()))?;

    // The channel closes when the worker ends, whether it returned or panicked.
    if let Ok(message) = fatal_error.recv() {
        return Err(Error::Fatal(message));
    }
    worker.join().map_err(|payload| panic_error(&*payload))
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string that is live during this call.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    let Some(caller) = FATAL_ERRORS.take() else {
        // Not a worker, so nobody can carry on in its place. Say what LLVM would have said.
        let _ = writeln!(io::stderr(), "LLVM ERROR: {reason}");
        return;
    };
    let _ = caller.send(reason.trim_end().to_owned());
    loop {
        thread::park();
    }
}

fn panic_error(payload: &(dyn Any + Send)) -> Error {
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message,
        None => *payload.downcast_ref::<&str>().unwrap_or(&"a panic"),
    };
    Error::Panic(message.to_owned())
}
