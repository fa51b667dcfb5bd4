//! A kernel node's attributes. All but the cooperative one only tune performance, and have no effect.

use cuda_sys::*;

use super::{Action, Node, Task};
use crate::error::{Error, Result, require};

const KNOWN: [CUkernelNodeAttrID; 8] = [
    CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
    CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
    CU_LAUNCH_ATTRIBUTE_PRIORITY,
    CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
    CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
    CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
];

/// Those that were set. The others are zero.
#[derive(Clone, Default)]
pub(super) struct Attributes(Vec<(CUkernelNodeAttrID, CUkernelNodeAttrValue)>);

// SAFETY: The one pointer, the window's, is never followed.
unsafe impl Send for Attributes {}

impl Attributes {
    fn get(&self, attribute: CUkernelNodeAttrID) -> CUkernelNodeAttrValue {
        let found = self.0.iter().find(|(id, _)| *id == attribute);
        found.map_or_else(Default::default, |(_, value)| *value)
    }

    pub fn is_cooperative(&self) -> bool {
        // SAFETY: The value is zero, or has its attribute's member.
        unsafe { self.get(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative != 0 }
    }

    /// Those of a new node, which a captured launch brings along.
    pub fn of(task: &Task) -> Self {
        let cooperative =
            matches!(&task.action, Action::Kernel(launch) if launch.shape.cooperative);
        let mut value = CUkernelNodeAttrValue::default();
        value.cooperative = 1;
        Self(Vec::from_iter(
            cooperative.then_some((CU_LAUNCH_ATTRIBUTE_COOPERATIVE, value)),
        ))
    }

    pub fn priority(&self) -> i32 {
        // SAFETY: The value is zero, or has its attribute's member.
        unsafe { self.get(CU_LAUNCH_ATTRIBUTE_PRIORITY).priority }
    }
}

impl Node {
    pub fn attribute(&self, attribute: CUkernelNodeAttrID) -> Result<CUkernelNodeAttrValue> {
        require(KNOWN.contains(&attribute), "unknown attribute")?;
        self.with_attributes(|attributes| attributes.get(attribute))
    }

    /// # Safety
    ///
    /// The member of `value` that belongs to `attribute` must be set.
    pub unsafe fn set_attribute(
        &self,
        attribute: CUkernelNodeAttrID,
        value: &CUkernelNodeAttrValue,
    ) -> Result {
        // SAFETY: Each arm reads its attribute's member.
        let lacking = unsafe {
            match attribute {
                CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
                    let size = value.clusterDim;
                    size.x.max(size.y).max(size.z) > 1
                }
                CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE => true,
                _ => false,
            }
        };
        if lacking {
            let what = format!("the kernel node attribute {}", attribute.0);
            return Err(Error::unsupported(what));
        }
        require(KNOWN.contains(&attribute), "unknown attribute")?;
        self.with_attributes(|attributes| {
            attributes.0.retain(|(id, _)| *id != attribute);
            attributes.0.push((attribute, *value));
        })
    }

    pub fn copy_attributes(&self, from: &Self) -> Result {
        require(
            self.task()?.context == from.task()?.context,
            "the nodes are in different contexts",
        )?;
        let copied = from.with_attributes(|attributes| attributes.clone())?;
        self.with_attributes(|attributes| *attributes = copied)
    }

    fn with_attributes<T>(&self, action: impl FnOnce(&mut Attributes) -> T) -> Result<T> {
        self.with_entry(|entry| {
            entry.task.require_type(CU_GRAPH_NODE_TYPE_KERNEL)?;
            Ok(action(&mut entry.attributes))
        })
    }
}
