//! Initialisation and versions.

use zluda_discovery::CUDA_VERSION;

use super::prelude::*;

/// The release of NVIDIA's driver that goes with [`CUDA_VERSION`]. Programs compare it with a minimum.
const DRIVER_RELEASE: &str = "620.00";

pub fn nvmlInitWithFlags(flags: c_uint) -> Result {
    library::initialise(flags & NVML_INIT_FLAG_NO_GPUS == 0)
}

pub fn nvmlInit_v2() -> Result {
    nvmlInitWithFlags(0)
}

pub use nvmlInit_v2 as nvmlInit;

pub fn nvmlShutdown() -> Result {
    library::shut_down()
}

pub unsafe fn nvmlSystemGetDriverVersion(version: Out<c_char>, capacity: c_uint) -> Result {
    library::devices()?;
    // SAFETY: The buffer has this capacity.
    unsafe { version.set_text(DRIVER_RELEASE, capacity) }
}

pub unsafe fn nvmlSystemGetNVMLVersion(version: Out<c_char>, capacity: c_uint) -> Result {
    let text = format!("{}.{DRIVER_RELEASE}", CUDA_VERSION / 1000);
    // SAFETY: The buffer has this capacity.
    unsafe { version.set_text(&text, capacity) }
}

pub fn nvmlSystemGetCudaDriverVersion_v2(version: Out<c_int>) -> Result {
    version.set(CUDA_VERSION)
}

pub use nvmlSystemGetCudaDriverVersion_v2 as nvmlSystemGetCudaDriverVersion;
