//! NVML for AMD GPUs: `libnvidia-ml.so.1`.
//!
//! - [`entry`] exports every symbol in `nvml-sys`'s table.
//! - [`api`] has one function for each call that works. The types of its parameters say how [`ffi`]
//!   checks the caller's pointers and handles.
//! - [`library`] counts initialisations and holds each [`device`], whose sensors [`os`] reads.
//!
//! Programs use NVML to choose a GPU before they start CUDA, so nothing here loads the driver.

mod api;
mod device;
mod entry;
mod ffi;
mod library;
mod os;
// On Windows, nothing tells one sensor from another.
#[cfg_attr(windows, allow(dead_code))]
mod sensor;

/// An error is the code that the caller gets, since NVML has no way to say more.
type Result<T = ()> = std::result::Result<T, nvml_sys::nvmlReturn_t>;
