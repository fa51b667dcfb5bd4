//! Takes over the GPUs that `zluda_discovery` finds.

use zluda_discovery::{DeviceChoice, DiscoveryError, Properties, visible};
use zluda_target::Target;

use super::Device;
use super::runtime::Runtime;

/// A device that we can generate code for.
pub struct Gpu {
    pub device: Device,
    pub properties: Properties,
    pub target: &'static Target,
}

/// The usable and visible GPUs, of which there is at least one.
pub fn discover(choice: DeviceChoice) -> Result<Vec<Gpu>, DiscoveryError> {
    let machine = zluda_discovery::discover(choice)?;
    let runtime = Runtime::adopt(machine.hip, machine.version);
    let gpus = visible(machine.gpus)?.into_iter().map(|gpu| Gpu {
        device: Device::new(runtime, gpu.ordinal),
        properties: gpu.properties,
        target: gpu.target,
    });
    Ok(gpus.collect())
}
