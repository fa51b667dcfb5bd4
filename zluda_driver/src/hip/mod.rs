//! HIP's objects as Rust values that release themselves.
//!
//! Every call first makes its device current, because HIP 6 aborts if that is the wrong one.
//! Dropping memory waits for the whole device, so nothing here may be dropped under a lock.

/// Calls a HIP function on a [`Device`].
macro_rules! call {
    ($device:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $device.call(stringify!($function), |hip| hip.$function($($argument),*))
    };
}

/// Calls a HIP function that releases something, where nobody can be told of a failure.
macro_rules! release {
    ($device:expr, $($call:tt)*) => {
        if !$crate::hip::runtime::process_is_exiting()
            && let Err(error) = call!($device, $($call)*)
        {
            log::debug!("{error}");
        }
    };
}

mod checks;
mod device;
mod discovery;
mod error;
mod event;
mod memory;
mod module;
mod runtime;
mod stream;
mod virtual_memory;

pub use device::Device;
pub use discovery::{Gpu, discover};
pub use error::Error;
pub use event::Event;
pub use memory::Memory;
pub use module::{Arguments, Kernel, Shape};
pub use stream::{MAX_PITCH, Pattern, Stream};
pub use virtual_memory::{AddressRange, PhysicalMemory};
pub use zluda_discovery::{DiscoveryError, Properties};

type Result<T = ()> = std::result::Result<T, Error>;

/// What names memory or an event to another process. CUDA's handles have the same size.
pub type IpcHandle = [std::ffi::c_char; 64];

/// One of HIP's opaque handles.
struct Raw<T>(*mut T);

// SAFETY: HIP's objects are not tied to a thread, and it synchronises access to them.
unsafe impl<T> Send for Raw<T> {}
// SAFETY: As above.
unsafe impl<T> Sync for Raw<T> {}
