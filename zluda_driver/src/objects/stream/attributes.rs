//! A stream's attributes. They only tune performance, so they are kept and have no effect.

use cuda_sys::*;

use super::Stream;
use crate::error::{Error, Result, require};

const UNKNOWN: Error = Error::InvalidValue("not an attribute of a stream");

#[derive(Clone, Copy)]
pub(super) struct Attributes {
    /// HIP's stream keeps the priority that it was created with.
    priority: i32,
    window: CUaccessPolicyWindow,
    synchronization: CUsynchronizationPolicy,
    domain: CUlaunchMemSyncDomain,
}

// SAFETY: The window's pointer is never followed.
unsafe impl Send for Attributes {}

impl Attributes {
    pub fn new(priority: i32) -> Self {
        Self {
            priority,
            window: CUaccessPolicyWindow::default(),
            synchronization: CU_SYNC_POLICY_AUTO,
            domain: CU_LAUNCH_MEM_SYNC_DOMAIN_DEFAULT,
        }
    }
}

impl Stream {
    pub fn priority(&self) -> i32 {
        self.attributes.lock().priority
    }

    pub fn attribute(&self, attribute: CUstreamAttrID) -> Result<CUstreamAttrValue> {
        let (attributes, mut value) = (self.attributes.lock(), CUstreamAttrValue::default());
        match attribute {
            CU_LAUNCH_ATTRIBUTE_PRIORITY => value.priority = attributes.priority,
            CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW => {
                value.accessPolicyWindow = attributes.window
            }
            CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY => {
                value.syncPolicy = attributes.synchronization
            }
            CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN => value.memSyncDomain = attributes.domain,
            // The device has one domain, so both map to zero.
            CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP => {}
            _ => return Err(UNKNOWN),
        }
        Ok(value)
    }

    /// # Safety
    ///
    /// The member of `value` that belongs to `attribute` must be set.
    pub unsafe fn set_attribute(
        &self,
        attribute: CUstreamAttrID,
        value: &CUstreamAttrValue,
    ) -> Result {
        let mut attributes = self.attributes.lock();
        // SAFETY: Each arm reads its attribute's member.
        unsafe {
            match attribute {
                CU_LAUNCH_ATTRIBUTE_PRIORITY => {
                    attributes.priority = Self::clamp_priority(self.device, value.priority)?
                }
                CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW => {
                    attributes.window = value.accessPolicyWindow
                }
                CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY => {
                    let known = CU_SYNC_POLICY_AUTO.0..=CU_SYNC_POLICY_BLOCKING_SYNC.0;
                    require(known.contains(&value.syncPolicy.0), "unknown policy")?;
                    attributes.synchronization = value.syncPolicy;
                }
                CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN => {
                    require(
                        value.memSyncDomain.0 <= CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE.0,
                        "unknown domain",
                    )?;
                    attributes.domain = value.memSyncDomain;
                }
                CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP => {
                    let map = value.memSyncDomainMap;
                    require(map.default_ | map.remote == 0, "the device has one domain")?;
                }
                _ => return Err(UNKNOWN),
            }
        }
        Ok(())
    }

    pub fn copy_attributes(&self, from: &Self) -> Result {
        require(
            self.context == from.context,
            "the streams are in different contexts",
        )?;
        let attributes = *from.attributes.lock();
        *self.attributes.lock() = attributes;
        Ok(())
    }
}
