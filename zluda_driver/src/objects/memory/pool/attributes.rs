//! What a program can ask of a pool and set in it.

use std::sync::Arc;

use cuda_sys::*;

use super::{Location, MemoryKind, Pool};
use crate::error::{Error, Result, require};
use crate::objects::driver::Driver;

/// When a block that was freed in one stream may go to another.
#[derive(Clone, Copy)]
pub(super) struct Policies {
    /// A permission that we do not use.
    follow_events: bool,
    pub opportunistic: bool,
    pub internal_dependencies: bool,
}

impl Default for Policies {
    fn default() -> Self {
        Self {
            follow_events: true,
            opportunistic: true,
            internal_dependencies: true,
        }
    }
}

impl Pool {
    /// Whether an attribute is a `cuuint64_t`. The others are as wide as an `int`.
    pub fn is_wide(attribute: CUmemPool_attribute) -> bool {
        let sizes = CU_MEMPOOL_ATTR_RELEASE_THRESHOLD.0..=CU_MEMPOOL_ATTR_USED_MEM_HIGH.0;
        sizes.contains(&attribute.0) || attribute == CU_MEMPOOL_ATTR_MAX_POOL_SIZE
    }

    pub fn attribute(&self, attribute: CUmemPool_attribute) -> Result<usize> {
        let state = self.state.lock();
        let (location_type, location_id) = Location::type_and_id(self.class.location);
        Ok(match attribute {
            CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES => state.policies.follow_events.into(),
            CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC => state.policies.opportunistic.into(),
            CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES => {
                state.policies.internal_dependencies.into()
            }
            CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => state.release_threshold,
            CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT => state.reserved.current,
            CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH => state.reserved.high,
            CU_MEMPOOL_ATTR_USED_MEM_CURRENT => state.used.current,
            CU_MEMPOOL_ATTR_USED_MEM_HIGH => state.used.high,
            CU_MEMPOOL_ATTR_MAX_POOL_SIZE => self.max_size,
            CU_MEMPOOL_ATTR_ALLOCATION_TYPE if self.class.managed => {
                CU_MEM_ALLOCATION_TYPE_MANAGED.0 as usize
            }
            CU_MEMPOOL_ATTR_ALLOCATION_TYPE => CU_MEM_ALLOCATION_TYPE_PINNED.0 as usize,
            CU_MEMPOOL_ATTR_LOCATION_TYPE => location_type.0 as usize,
            CU_MEMPOOL_ATTR_LOCATION_ID => location_id as usize,
            CU_MEMPOOL_ATTR_LOCALITY_DOMAIN_ID => -1_i32 as usize,
            CU_MEMPOOL_ATTR_EXPORT_HANDLE_TYPES => self.sharing.handle_type().0 as usize,
            CU_MEMPOOL_ATTR_HW_DECOMPRESS_ENABLED => 0,
            _ => return Err(Error::InvalidValue("unknown pool attribute")),
        })
    }

    pub fn set_attribute(self: &Arc<Self>, attribute: CUmemPool_attribute, value: usize) -> Result {
        if attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD {
            self.set_release_threshold(value);
            return Ok(());
        }
        let state = &mut *self.state.lock();
        match attribute {
            CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES => {
                state.policies.follow_events = value != 0
            }
            CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC => state.policies.opportunistic = value != 0,
            CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES => {
                state.policies.internal_dependencies = value != 0
            }
            CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH if value == 0 => {
                state.reserved.high = state.reserved.current
            }
            CU_MEMPOOL_ATTR_USED_MEM_HIGH if value == 0 => state.used.high = state.used.current,
            _ => return Err(Error::InvalidValue("the attribute cannot be set to that")),
        }
        Ok(())
    }

    pub(super) fn set_release_threshold(self: &Arc<Self>, bytes: usize) {
        let mut state = self.state.lock();
        state.release_threshold = bytes;
        self.note_surplus(&mut state);
    }

    pub fn access(&self, from: Location) -> CUmemAccess_flags {
        let state = self.state.lock();
        match state.access.iter().find(|(location, _)| *location == from) {
            Some(&(_, flags)) => flags,
            None if self.is_home(from) => CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            None => CU_MEM_ACCESS_FLAGS_PROT_NONE,
        }
    }

    /// As between contexts, access that HIP has granted is not taken back.
    pub fn set_access(&self, from: Location, flags: CUmemAccess_flags) -> Result {
        let grants = flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        require(
            grants || flags == CU_MEM_ACCESS_FLAGS_PROT_NONE,
            "a pool's memory cannot be read-only",
        )?;
        if self.is_home(from) {
            return require(grants, "a pool is always accessible from its own location");
        }
        let Location::Device(ordinal) = from else {
            return Err(Error::InvalidValue(
                "the host cannot access a device's pool",
            ));
        };
        if grants && self.class.kind() == MemoryKind::Device {
            let accessor = Driver::get()?.device(ordinal)?;
            if !accessor.can_reach(self.device)? {
                return Err(Error::InvalidDevice);
            }
            accessor.hip.reach(self.device.hip)?;
        }
        let access = &mut self.state.lock().access;
        access.retain(|(location, _)| *location != from);
        access.push((from, flags));
        Ok(())
    }

    fn is_home(&self, location: Location) -> bool {
        self.class.managed || self.class.location.map(Location::ordinal) == Some(location.ordinal())
    }
}
