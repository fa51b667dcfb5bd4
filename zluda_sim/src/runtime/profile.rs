//! The HIP runtimes that we can behave as, and how they differ.

use hip_sys::hipError_t;

use super::{Error, Result, report};
use crate::settings;

pub struct Profile {
    /// The value of `ZLUDA_SIM_RUNTIME`.
    name: &'static str,
    /// As `hipRuntimeGetVersion` gives it.
    pub version: i32,
    /// Without it `hipMallocManaged` gives pinned memory, which is all that ours ever is.
    pub managed_memory: bool,
    pub cooperative_launch: bool,
    /// Whether a fault, or a look-up on the wrong device, ends the process.
    aborts: bool,
    /// The most that a dynamic stack gets, however much was asked for without an error.
    pub stack_cut: Option<u32>,
    /// Whether a launch compares static and dynamic LDS with the limit together.
    pub checks_lds_sum: bool,
    /// Whether an import takes a file descriptor itself, or its address.
    pub descriptor_by_value: bool,
}

/// HIP 7.1, whose headers the bindings come from.
const HIP_7: Profile = Profile {
    name: "hip7",
    version: 70_100_000,
    managed_memory: true,
    cooperative_launch: true,
    aborts: false,
    stack_cut: None,
    checks_lds_sum: true,
    descriptor_by_value: true,
};

const HIP_6: Profile = Profile {
    name: "hip6",
    version: 60_300_000,
    managed_memory: true,
    cooperative_launch: true,
    aborts: true,
    stack_cut: Some(16 * 1024),
    checks_lds_sum: false,
    descriptor_by_value: false,
};

/// Where the back end for Windows is not known to differ, it is taken to be as harsh as HIP 6.
const WINDOWS: Profile = Profile {
    name: "windows",
    managed_memory: false,
    cooperative_launch: false,
    ..HIP_6
};

static PROFILES: [Profile; 3] = [HIP_7, HIP_6, WINDOWS];

impl Profile {
    pub(super) fn chosen() -> Result<&'static Self> {
        let name = settings::get().runtime.as_deref().unwrap_or(HIP_7.name);
        let found = PROFILES.iter().find(|profile| profile.name == name);
        found.ok_or_else(|| {
            let known = PROFILES.each_ref().map(|profile| profile.name).join(", ");
            let reason = format!("ZLUDA_SIM_RUNTIME is `{name}`, but must be one of {known}");
            Error::explained(hipError_t::hipErrorNoDevice, reason)
        })
    }

    /// Gives `error` back, if this runtime lets the process live after it.
    pub(super) fn survive(&self, error: Error) -> Error {
        if self.aborts {
            let _ = report(error);
            std::process::abort();
        }
        error
    }
}
