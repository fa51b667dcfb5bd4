//! Device memory of the driver's own, for an object whose end must not wait for the device.

use std::sync::Arc;

use super::{Allocation, Owner};
use crate::error::Result;
use crate::objects::device::Device;

pub struct Scratch(Arc<Allocation>);

impl Scratch {
    pub fn new(device: &'static Device, size: usize) -> Result<Self> {
        let owner = Owner {
            is_internal: true,
            ..Owner::without_context(device)
        };
        Allocation::on_device(owner, size).map(Self)
    }

    pub fn address(&self) -> u64 {
        self.0.address()
    }
}

impl Drop for Scratch {
    /// HIP gets the memory back as a pool's surplus, once the work that may use it is done.
    fn drop(&mut self) {
        // This fails only for memory that is unmapped, and the program cannot unmap ours.
        let _ = self.0.clone().give_back(None);
    }
}
