//! Where memory lies, or is used from.

use cuda_sys::*;

use crate::error::{Error, Result};
use crate::objects::driver::Driver;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    /// The ordinal is valid.
    Device(CUdevice),
    Host,
    /// We treat all the host's memory as one node, whatever its number.
    HostNuma(i32),
}

impl Location {
    pub fn new(raw: CUmemLocation) -> Result<Self> {
        // SAFETY: Any bits are an integer.
        let id = unsafe { raw.__bindgen_anon_1.id };
        match raw.type_ {
            CU_MEM_LOCATION_TYPE_DEVICE => Driver::get()?.device(id).map(|_| Self::Device(id)),
            CU_MEM_LOCATION_TYPE_HOST => Ok(Self::Host),
            CU_MEM_LOCATION_TYPE_HOST_NUMA if id >= 0 => Ok(Self::HostNuma(id)),
            CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT => Ok(Self::HostNuma(0)),
            _ => Err(Error::InvalidValue("unknown location")),
        }
    }

    /// The older functions name the host by `CU_DEVICE_CPU`.
    pub fn raw_of(device: CUdevice) -> CUmemLocation {
        Self::raw(Some(match device {
            CU_DEVICE_CPU => Self::Host,
            _ => Self::Device(device),
        }))
    }

    pub fn ordinal(self) -> CUdevice {
        match self {
            Self::Device(ordinal) => ordinal,
            Self::Host | Self::HostNuma(_) => CU_DEVICE_CPU,
        }
    }

    pub fn type_and_id(location: Option<Self>) -> (CUmemLocationType, i32) {
        match location {
            None => (CU_MEM_LOCATION_TYPE_NONE, CU_DEVICE_INVALID),
            Some(Self::Device(id)) => (CU_MEM_LOCATION_TYPE_DEVICE, id),
            Some(Self::Host) => (CU_MEM_LOCATION_TYPE_HOST, CU_DEVICE_CPU),
            Some(Self::HostNuma(id)) => (CU_MEM_LOCATION_TYPE_HOST_NUMA, id),
        }
    }

    fn raw(location: Option<Self>) -> CUmemLocation {
        let mut raw = CUmemLocation::default();
        (raw.type_, raw.__bindgen_anon_1.id) = Self::type_and_id(location);
        raw
    }
}
