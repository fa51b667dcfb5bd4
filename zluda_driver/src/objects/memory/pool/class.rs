//! The classes of memory, each of which has pools of its own.

use cuda_sys::*;

use super::{Location, MemoryKind};
use crate::error::{Error, Result, require};
use crate::objects::device::Device;

/// The kind of memory that a pool has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Class {
    pub managed: bool,
    /// None only for managed memory.
    pub location: Option<Location>,
}

impl Class {
    pub fn new(kind: CUmemAllocationType, location: CUmemLocation) -> Result<Self> {
        let managed = kind == CU_MEM_ALLOCATION_TYPE_MANAGED;
        require(
            managed || kind == CU_MEM_ALLOCATION_TYPE_PINNED,
            "unknown allocation type",
        )?;
        let location = match location.type_ {
            CU_MEM_LOCATION_TYPE_NONE if managed => None,
            CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT => {
                return Err(Error::InvalidValue(
                    "a pool's location cannot depend on the thread",
                ));
            }
            CU_MEM_LOCATION_TYPE_HOST_NUMA => {
                return Err(Error::unsupported("a pool on one of the host's NUMA nodes"));
            }
            _ => Some(Location::new(location)?),
        };
        Ok(Self { managed, location })
    }

    pub fn of(device: &Device) -> Self {
        Self {
            managed: false,
            location: Some(Location::Device(device.ordinal())),
        }
    }

    pub(super) fn kind(self) -> MemoryKind {
        match self.location {
            _ if self.managed => MemoryKind::Managed,
            Some(Location::Device(_)) => MemoryKind::Device,
            _ => MemoryKind::Pinned(0),
        }
    }
}
