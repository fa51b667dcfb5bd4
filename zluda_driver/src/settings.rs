//! The environment variables that `cuInit` reads.

pub use zluda_discovery::{DeviceChoice, InvalidSetting, variable};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub device: DeviceChoice,
    /// Whether loading a module compiles all its kernels.
    pub eager_loading: bool,
    /// Whether a launch waits for its kernel.
    pub launch_blocking: bool,
}

impl Settings {
    pub fn from_environment() -> Result<Self, InvalidSetting> {
        Ok(Self {
            device: DeviceChoice::from_environment()?,
            eager_loading: variable("CUDA_MODULE_LOADING") == "eager",
            launch_blocking: variable("CUDA_LAUNCH_BLOCKING") == "1",
        })
    }
}
