//! Linux: what the C library knows of the process.

mod descriptor;
mod stack;
mod stdout;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub use descriptor::*;
pub use stack::HostStack;
pub use stdout::Stdout;

static EXITING: AtomicBool = AtomicBool::new(false);

/// Makes [`is_exiting`] true before the exit handlers and destructors of all that is loaded now.
pub fn watch_for_exit() {
    extern "C" fn note_exit() {
        EXITING.store(true, Ordering::Relaxed);
    }

    super::at_exit(note_exit);
}

pub fn is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed)
}

/// Runs `handler` once the program's exit handlers and static destructors have run. There can be one.
pub fn after_exit_handlers(handler: extern "C" fn()) {
    static HANDLER: OnceLock<extern "C" fn()> = OnceLock::new();
    // `atexit` would come before the destructors of all that was constructed until now.
    #[used]
    #[unsafe(link_section = ".fini_array")]
    static FINALISER: extern "C" fn() = finalise;

    extern "C" fn finalise() {
        HANDLER.get().inspect(|handler| handler());
    }

    HANDLER.get_or_init(|| handler);
}

/// Runs `handler` in the child of each later `fork`, where it may do only what a signal handler may.
pub fn in_forked_child(handler: extern "C" fn()) {
    // SAFETY: This library is never unloaded, so the handler stays valid.
    unsafe { libc::pthread_atfork(None, None, Some(handler)) };
}

/// The calling thread, as the CUDA runtime identifies it.
#[cfg(feature = "runtime-handshake")]
pub fn thread_id() -> u32 {
    // SAFETY: `pthread_self` has no preconditions.
    unsafe { libc::pthread_self() as u32 }
}
