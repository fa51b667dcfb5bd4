//! What the software GPU exports beside HIP. AMD's runtime has none of it.

mod checks;

use std::ffi::CStr;
use std::sync::atomic::AtomicU64;

pub use checks::*;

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

/// What some launches have executed. Each is added when it ends.
#[repr(C)]
#[derive(Debug, Default)]
pub struct Tally {
    pub wave_instructions: AtomicU64,
    /// The width of the wave, summed over the instructions that obey EXEC.
    pub lanes: AtomicU64,
    /// Those of them that EXEC let run.
    pub active_lanes: AtomicU64,
}

/// The type of the function named [`TALLY_LAUNCHES`], which chooses the tally of the calling thread's
/// next launches. Lanes are not counted in code that has run before the first such call.
pub type TallyLaunchesFn = extern "C" fn(Option<&'static Tally>);
pub const TALLY_LAUNCHES: &CStr = c"zludaSimTallyLaunches";

impl crate::Hip {
    /// The function stays valid for as long as the library is loaded.
    pub fn tally_launches(&self) -> Option<TallyLaunchesFn> {
        // SAFETY: That is the type of the function of this name.
        unsafe { self.__library.get(TALLY_LAUNCHES) }
            .ok()
            .map(|it| *it)
    }
}
