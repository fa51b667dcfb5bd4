//! The names and types of the CUDA driver API, with its profiler and interop headers.
//!
//! `cargo bindings cuda <INCLUDE_DIR>` generates the other files from the headers of CUDA 13.4.
//!
//! # Entry points
//!
//! [`with_entry_points!`] hands a macro one row for each symbol that a driver exports:
//!
//! ```text
//! cuMemFree_v2, "cuMemFree", 3020, Legacy, cuMemFree_v2(dptr: CUdeviceptr);
//! cuStreamQuery_ptsz, "cuStreamQuery", 7000, PerThread, cuStreamQuery(hStream: CUstream);
//! ```
//!
//! The columns are the symbol, the name that `cuGetProcAddress` knows it by, the version that
//! introduced it, its [`DefaultStream`], and its revision with the parameters. The two stream forms
//! of a function share their revision. Every function returns [`CUresult`]. The parameters' types
//! resolve with `cuda_sys::*` and `std::ffi::*` in scope.

#[rustfmt::skip]
mod entry_points;
mod result_names;
#[allow(
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unused_qualifications,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
mod types;

use std::ffi::{CStr, c_void};
use std::ptr::without_provenance_mut;

pub use result_names::RESULT_NAMES;
pub use types::*;

// These are casts, which bindgen does not evaluate.
pub const CU_STREAM_LEGACY: CUstream = without_provenance_mut(1);
pub const CU_STREAM_PER_THREAD: CUstream = without_provenance_mut(2);
pub const CU_LAUNCH_PARAM_END: *mut c_void = without_provenance_mut(0);
pub const CU_LAUNCH_PARAM_BUFFER_POINTER: *mut c_void = without_provenance_mut(1);
pub const CU_LAUNCH_PARAM_BUFFER_SIZE: *mut c_void = without_provenance_mut(2);
pub const CU_DEVICE_CPU: CUdevice = -1;
pub const CU_DEVICE_INVALID: CUdevice = -2;

/// The stream that an entry point uses when it is given a null stream, or takes none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DefaultStream {
    Legacy,
    /// The `_ptds` and `_ptsz` forms.
    PerThread,
}

impl CUresult {
    /// The name of the constant with this value.
    pub fn name(self) -> Option<&'static CStr> {
        let known = RESULT_NAMES.iter().find(|(code, _)| *code == self);
        known.map(|(_, name)| *name)
    }
}

impl std::fmt::Display for CUresult {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.name() {
            Some(name) => f.write_str(&name.to_string_lossy()),
            None => write!(f, "CUresult({})", self.0),
        }
    }
}
