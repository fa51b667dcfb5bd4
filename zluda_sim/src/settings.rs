//! The environment variables, read once.

use std::{env, sync::LazyLock};

use llvm_zluda::Target;

pub struct Settings {
    /// `ZLUDA_SIM_DEVICES`: the processors of the devices, separated by commas.
    pub devices: String,
    /// `HIP_VISIBLE_DEVICES`, or else `CUDA_VISIBLE_DEVICES`, which HIP obeys too.
    pub visible_devices: Option<String>,
    /// `ZLUDA_SIM_RUNTIME`: the name of the HIP runtime to behave as.
    pub runtime: Option<String>,
    /// `ZLUDA_SIM_SEED`: any text; runs waves in an order drawn from it.
    pub seed: Option<String>,
    /// `ZLUDA_SIM_PORTABLE`: uses no SIMD extension beyond the baseline of the host.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub portable: bool,
}

pub fn get() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
        devices: variable("ZLUDA_SIM_DEVICES").unwrap_or_else(|| Target::DEFAULT.to_owned()),
        visible_devices: ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"]
            .into_iter()
            .find_map(|name| Some(env::var_os(name)?.to_string_lossy().into_owned())),
        runtime: variable("ZLUDA_SIM_RUNTIME"),
        seed: variable("ZLUDA_SIM_SEED"),
        portable: variable("ZLUDA_SIM_PORTABLE").is_some_and(|value| value != "0"),
    });
    &SETTINGS
}

fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}
