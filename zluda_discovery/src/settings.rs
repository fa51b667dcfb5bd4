//! `ZLUDA_DEVICE`, which chooses between AMD's runtime and the software GPU.

use std::env;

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

impl DeviceChoice {
    pub fn from_environment() -> Result<Self, InvalidSetting> {
        match variable("ZLUDA_DEVICE").as_str() {
            "" | "auto" => Ok(Self::Auto),
            "hip" => Ok(Self::Hip),
            "sim" => Ok(Self::Sim),
            other => Err(InvalidSetting(other.to_owned())),
        }
    }
}

/// A variable's value in lower case, which is empty if it is not set.
pub fn variable(name: &str) -> String {
    let value = env::var_os(name).unwrap_or_default();
    value.to_string_lossy().trim().to_lowercase()
}
