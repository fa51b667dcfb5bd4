//! What `cuInit` sets up: the settings and the devices.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub use zluda_discovery::CUDA_VERSION as VERSION;

use super::device::Device;
use super::thread;
use crate::diagnosis::{self, Sanitizer};
use crate::error::{Error, Result};
use crate::hip::{self, DiscoveryError};
use crate::os;
use crate::report::kept_code::KeptCode;
use crate::report::launch_log::LaunchLog;
use crate::report::profiler::Profiler;
use crate::settings::{DeviceChoice, Settings};

static DRIVER: OnceLock<Result<Driver, DiscoveryError>> = OnceLock::new();
/// A forked child has the parent's state without its threads, so a call could wait for ever.
static IS_INHERITED: AtomicBool = AtomicBool::new(false);

pub struct Driver {
    pub settings: Settings,
    pub launch_log: Option<LaunchLog>,
    pub kept_code: Option<KeptCode>,
    /// Never empty.
    pub devices: Vec<Device>,
}

impl Driver {
    pub fn init() -> Result {
        refuse_forked_child()?;
        let driver = match DRIVER.get() {
            Some(driver) => driver,
            None => {
                let settings = Settings::from_environment()?;
                DRIVER.get_or_init(|| Self::new(settings))
            }
        };
        driver.as_ref().map_err(Clone::clone)?;
        Ok(())
    }

    fn new(settings: Settings) -> Result<Self, DiscoveryError> {
        os::in_forked_child(mark_inherited);
        let choice = Sanitizer::get().map_or(settings.device, |_| DeviceChoice::Sim);
        let gpus = hip::discover(choice)?.into_iter().enumerate();
        let devices: Vec<_> = gpus.map(|(index, gpu)| Device::new(index, gpu)).collect();
        diagnosis::start(devices[0].hip);
        if settings.profile {
            Profiler::start();
        }
        Ok(Self {
            settings,
            launch_log: LaunchLog::from_environment(),
            kept_code: KeptCode::from_environment(),
            devices,
        })
    }

    #[inline]
    pub fn get() -> Result<&'static Self> {
        refuse_forked_child()?;
        // HIP would deadlock if a host function waited for the device.
        if thread::is_in_host_function() {
            return Err(Error::InsideHostFunction);
        }
        match DRIVER.get() {
            Some(Ok(driver)) => Ok(driver),
            _ => Err(Error::NotInitialized),
        }
    }

    pub fn device(&self, ordinal: i32) -> Result<&Device> {
        let index = usize::try_from(ordinal).ok();
        let device = index.and_then(|index| self.devices.get(index));
        device.ok_or(Error::InvalidDevice)
    }
}

extern "C" fn mark_inherited() {
    IS_INHERITED.store(true, Ordering::Relaxed);
}

fn refuse_forked_child() -> Result {
    match IS_INHERITED.load(Ordering::Relaxed) {
        true => Err(Error::Forked),
        false => Ok(()),
    }
}
