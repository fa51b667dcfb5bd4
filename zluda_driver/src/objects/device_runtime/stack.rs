//! How much stack a kernel gets that recurses or uses `alloca`.

use zluda_jit::runtime::STACK_RED_ZONE;

use crate::error::Result;
use crate::objects::context::Context;

/// Programs choose their limit for NVIDIA's frames, and ours can be twice as large.
const HEADROOM: usize = 2;

impl Context {
    pub(in crate::objects) fn reserve_stack(&self, frame_bytes: usize) -> Result {
        // HIP gives the larger of the frame and its limit, where we need their sum.
        let total = |factor| frame_bytes + factor * self.stack_bytes() + STACK_RED_ZONE;
        let cap = self.device.hip.silent_stack_cap().unwrap_or(usize::MAX);
        let generous = total(HEADROOM).min(cap).max(total(1));
        let reserve = |bytes| self.device.reserve_stack(bytes);
        reserve(generous).or_else(|_| reserve(total(1)))
    }
}
