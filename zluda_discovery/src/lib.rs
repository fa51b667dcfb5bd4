//! Finds HIP and its GPUs, and names them as CUDA does. The driver and NVML each hold a copy of this
//! crate, and so agree without a call to one another.
//!
//! [`discover`] starts HIP with all its devices, whichever library comes first. [`visible`] then
//! applies `CUDA_VISIBLE_DEVICES`, which only the driver obeys.

mod identity;
mod os;
mod search;
mod settings;
mod visibility;

pub use identity::{COMPUTE_CAPABILITY, CUDA_VERSION, Properties, parse_pci_address};
pub use os::own_path;
pub use search::{Attempt, DiscoveryError, Gpu, Machine, discover, survey_hip};
pub use settings::{DeviceChoice, InvalidSetting, variable};
pub use visibility::visible;
