//! What the software GPU exports beside HIP. AMD's runtime has none of it.

use std::ffi::CStr;

/// What has been executed since the process started, over all devices and finished kernels.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub kernels: u64,
    pub waves: u64,
    pub wave_instructions: u64,
    /// The wave-instructions that compare and swap, in any memory.
    pub compare_and_swaps: u64,
}

/// The type of the function named [`COUNTERS`].
pub type CountersFn = extern "C" fn() -> Counters;
pub const COUNTERS: &CStr = c"zludaSimCounters";
