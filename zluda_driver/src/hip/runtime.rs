//! A loaded HIP library, and the state that all its devices share.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use hip_sys::{Hip, hipError_t};

use super::{Error, Result};
use crate::os;

static EXITING: AtomicBool = AtomicBool::new(false);

/// Whether HIP's own destructors may have run.
///
/// The CUDA runtime releases its resources in an exit handler that runs after them. From then on we
/// leave releasing to the operating system.
pub(super) fn process_is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed)
}

pub(super) struct Runtime {
    api: Hip,
    version: OnceLock<i32>,
    /// The first kernel fault. Neither HIP nor CUDA recovers from one, on any device.
    fault: OnceLock<Error>,
}

impl Runtime {
    /// Takes a library for good: HIP starts threads, so unloading it is never safe.
    pub fn adopt(api: Hip) -> &'static Self {
        Box::leak(Box::new(Self {
            api,
            version: OnceLock::new(),
            fault: OnceLock::new(),
        }))
    }

    /// Starts HIP, and counts its devices.
    pub fn start(&self) -> Result<i32> {
        extern "C" fn note_exit() {
            EXITING.store(true, Ordering::Relaxed);
        }

        let mut count = 0;
        // SAFETY: The only pointer is to a local.
        unsafe {
            call!(self, hipInit(0))?;
            call!(self, hipGetDeviceCount(&mut count))?;
        }
        os::at_exit(note_exit);
        Ok(count)
    }

    /// The major and minor version, or zeros if HIP will not tell.
    pub fn version(&self) -> (i32, i32) {
        let version = self.version.get_or_init(|| {
            let mut version = 0;
            // SAFETY: The pointer is to a local.
            unsafe { call!(self, hipRuntimeGetVersion(&mut version)) }.map_or(0, |()| version)
        });
        (version / 10_000_000, version / 100_000 % 100)
    }

    pub fn check_health(&self) -> Result {
        self.fault.get().map_or(Ok(()), |fault| Err(*fault))
    }

    pub fn call(&self, function: &'static str, call: impl FnOnce(&Hip) -> hipError_t) -> Result {
        self.check_health()?;
        let code = call(&self.api);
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
