//! A loaded HIP library, and the state that all its devices share.

use std::sync::OnceLock;

use hip_sys::sim::{Checks, TallyLaunchesFn};
use hip_sys::{Hip, hipError_t};

use super::{Error, Result};
use crate::os;

/// Whether HIP's own destructors may have run.
///
/// The CUDA runtime releases its resources in an exit handler that runs after them. From then on we
/// leave releasing to the operating system.
pub(super) fn process_is_exiting() -> bool {
    os::is_exiting()
}

pub(super) struct Runtime {
    api: &'static Hip,
    /// The major and minor version.
    pub version: (i32, i32),
    pub tally_launches: Option<TallyLaunchesFn>,
    pub checks: Option<Checks>,
    /// The first kernel fault. Neither HIP nor CUDA recovers from one, on any device.
    fault: OnceLock<Error>,
}

impl Runtime {
    /// Takes a library that has started.
    pub fn adopt(api: &'static Hip, version: (i32, i32)) -> &'static Self {
        os::watch_for_exit();
        Box::leak(Box::new(Self {
            api,
            version,
            tally_launches: api.tally_launches(),
            checks: api.checks(),
            fault: OnceLock::new(),
        }))
    }

    pub fn check_health(&self) -> Result {
        match self.fault.get() {
            None => Ok(()),
            Some(fault) => {
                std::hint::cold_path();
                Err(*fault)
            }
        }
    }

    pub fn call(&self, function: &'static str, call: impl FnOnce(&Hip) -> hipError_t) -> Result {
        self.check_health()?;
        let code = call(self.api);
        if code == hipError_t::hipSuccess {
            return Ok(());
        }
        let error = Error { function, code };
        if error.is_fault() {
            return Err(*self.fault.get_or_init(|| error));
        }
        Err(error)
    }
}

/// Turns the result of a query into whether the work is done.
pub(super) fn is_done(query: Result) -> Result<bool> {
    match query {
        Ok(()) => Ok(true),
        Err(error) if error.code == hipError_t::hipErrorNotReady => Ok(false),
        Err(error) => Err(error),
    }
}
