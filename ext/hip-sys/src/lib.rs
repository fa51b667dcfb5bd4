//! The part of the HIP runtime's C interface that the driver uses, valid for HIP 6 and 7.
//!
//! [`Hip::new`] opens a library and resolves every function. `bindings.rs` is generated from the
//! HIP 7.1 headers by `cargo bindings hip <INCLUDE_DIR>`; `ext/generate/src/hip.rs` lists the names.

#[allow(
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unused_qualifications,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
mod bindings;
pub mod sim;

use std::ffi::c_void;
use std::ptr::without_provenance_mut;

pub use bindings::*;

// The keys of a launch's `extra` array. They are casts, which bindgen does not evaluate.
pub const HIP_LAUNCH_PARAM_BUFFER_POINTER: *mut c_void = without_provenance_mut(1);
pub const HIP_LAUNCH_PARAM_BUFFER_SIZE: *mut c_void = without_provenance_mut(2);
pub const HIP_LAUNCH_PARAM_END: *mut c_void = without_provenance_mut(3);
