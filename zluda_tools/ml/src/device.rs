//! A GPU: what HIP says of it, and where its sensors are.

use hip_sys::{Hip, hipError_t};
use nvml_sys::*;
use zluda_discovery::{Machine, Properties};

use crate::Result;
use crate::os::Sensors;
use crate::sensor::Sensor;

pub struct Device {
    /// CUDA's ordinal, as long as `CUDA_VISIBLE_DEVICES` is not set.
    pub index: u32,
    pub properties: Properties,
    pub sensors: Sensors,
    hip: &'static Hip,
    hip_ordinal: i32,
}

impl Device {
    pub fn all(machine: Machine) -> Vec<Self> {
        let devices = machine.gpus.into_iter().zip(0..).map(|(gpu, index)| Self {
            index,
            sensors: Sensors::new(gpu.properties.pci_address(), machine.is_software),
            properties: gpu.properties,
            hip: machine.hip,
            hip_ordinal: gpu.ordinal,
        });
        devices.collect()
    }

    pub fn handle(&self) -> nvmlDevice_t {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    pub fn read(&self, sensor: Sensor) -> Result<u32> {
        self.sensors.read(sensor).ok_or(NVML_ERROR_NOT_SUPPORTED)
    }

    /// The figures of `cuMemGetInfo`.
    pub fn memory(&self) -> Result<nvmlMemory_t> {
        let check = |code| match code {
            hipError_t::hipSuccess => Ok(()),
            // Nothing else makes these calls fail: a kernel has faulted.
            _ => Err(NVML_ERROR_GPU_IS_LOST),
        };
        let (mut previous, mut free, mut total) = (0, 0, 0);
        // SAFETY: The pointers are to locals, and HIP checks the ordinals.
        unsafe {
            check(self.hip.hipGetDevice(&mut previous))?;
            check(self.hip.hipSetDevice(self.hip_ordinal))?;
            let asked = self.hip.hipMemGetInfo(&mut free, &mut total);
            // The thread may have its own use for HIP.
            check(self.hip.hipSetDevice(previous))?;
            check(asked)?;
        }
        Ok(nvmlMemory_t {
            total: total as u64,
            free: free as u64,
            used: total.saturating_sub(free) as u64,
        })
    }
}
