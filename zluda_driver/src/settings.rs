//! The environment variables that `cuInit` reads.

pub use zluda_discovery::{DeviceChoice, InvalidSetting, variable};

use zluda_jit::cache::{self, Cache};

#[derive(Clone, Debug)]
pub struct Settings {
    pub device: DeviceChoice,
    /// Whether loading a module compiles all its kernels.
    pub eager_loading: bool,
    /// Whether a launch waits for its kernel.
    pub launch_blocking: bool,
    /// Whether the kernels' costs are printed at exit.
    pub profile: bool,
    pub cache: Option<Cache>,
}

impl Settings {
    pub fn from_environment() -> Result<Self, InvalidSetting> {
        let cache = cache::Settings::from_environment();
        if let Some(complaint) = &cache.complaint {
            log::warn!("{complaint}");
        }
        Ok(Self {
            device: DeviceChoice::from_environment()?,
            eager_loading: variable("CUDA_MODULE_LOADING") == "eager",
            launch_blocking: variable("CUDA_LAUNCH_BLOCKING") == "1",
            profile: variable("ZLUDA_PROFILE") == "1",
            cache: cache.into_active(),
        })
    }
}
