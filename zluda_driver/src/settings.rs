//! The environment variables that `cuInit` reads.

use std::env;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub device: DeviceChoice,
    /// Whether loading a module compiles all its kernels.
    pub eager_loading: bool,
    /// Whether a launch waits for its kernel.
    pub launch_blocking: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum DeviceChoice {
    /// An AMD GPU if there is one, else the software GPU.
    Auto,
    Hip,
    Sim,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("ZLUDA_DEVICE is `{0}`, but must be auto, hip or sim")]
pub struct InvalidSetting(String);

impl Settings {
    pub fn from_environment() -> Result<Self, InvalidSetting> {
        let device = match variable("ZLUDA_DEVICE").as_str() {
            "" | "auto" => DeviceChoice::Auto,
            "hip" => DeviceChoice::Hip,
            "sim" => DeviceChoice::Sim,
            other => return Err(InvalidSetting(other.to_owned())),
        };
        Ok(Self {
            device,
            eager_loading: variable("CUDA_MODULE_LOADING") == "eager",
            launch_blocking: variable("CUDA_LAUNCH_BLOCKING") == "1",
        })
    }
}

/// A variable's value in lower case, which is empty if it is not set.
pub fn variable(name: &str) -> String {
    let value = env::var_os(name).unwrap_or_default();
    value.to_string_lossy().trim().to_lowercase()
}
