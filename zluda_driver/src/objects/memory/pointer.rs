//! An address that a program gives, as a place in an allocation.

use std::sync::Arc;

use super::{ADDRESS_SPACE, Allocation};
use crate::error::{Error, Result, require};

pub struct Pointer {
    pub allocation: Arc<Allocation>,
    pub offset: u64,
}

impl Pointer {
    pub fn find(address: u64) -> Option<Self> {
        let space = ADDRESS_SPACE.read();
        let (allocation, offset) = space.find(address)?;
        Some(Self {
            allocation: allocation.clone(),
            offset,
        })
    }

    pub fn get(address: u64) -> Result<Self> {
        Self::find(address).ok_or(Error::InvalidValue("the address is in no allocation"))
    }

    pub fn address(&self) -> u64 {
        self.allocation.address() + self.offset
    }

    pub fn device_address(&self) -> u64 {
        self.allocation.device_address() + self.offset
    }

    pub fn require_room(&self, bytes: usize) -> Result {
        let room = self.allocation.size as u64 - self.offset;
        require(bytes as u64 <= room, "the range runs past its allocation")
    }
}
