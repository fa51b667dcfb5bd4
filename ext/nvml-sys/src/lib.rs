//! The names and types of NVML, NVIDIA's management library.
//!
//! `cargo bindings nvml <INCLUDE_DIR>` generates the other files from `nvml.h` of CUDA 13.5.
//!
//! [`with_entry_points!`] hands a macro a row such as `nvmlInitWithFlags(flags: c_uint);` for each
//! function that returns [`nvmlReturn_t`], which is all but `nvmlErrorString`. The parameters' types
//! resolve with `nvml_sys::*` and `std::ffi::*` in scope.

#[rustfmt::skip]
mod entry_points;
#[allow(
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unused_qualifications,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
mod types;

pub use types::*;
