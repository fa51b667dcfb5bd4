//! Which device may do what with a region.

use super::{Kind, Region};

/// A set of devices, by ordinal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Devices(u64);

impl Devices {
    pub const CAPACITY: usize = u64::BITS as usize;

    pub fn contains(self, ordinal: usize) -> bool {
        self.0 >> ordinal & 1 != 0
    }

    pub fn set(&mut self, ordinal: usize, member: bool) {
        self.0 = self.0 & !(1 << ordinal) | u64::from(member) << ordinal;
    }
}

/// The device that makes an access, and those whose memory it has been given.
#[derive(Clone, Copy, Default)]
pub struct Accessor {
    pub ordinal: usize,
    pub peers: Devices,
}

impl Accessor {
    pub fn reads(self, region: &Region) -> bool {
        match region.kind {
            Kind::Device { ordinal } => ordinal == self.ordinal || self.peers.contains(ordinal),
            Kind::Virtual { readers, .. } => readers.contains(self.ordinal),
            _ => true,
        }
    }

    pub fn writes(self, region: &Region) -> bool {
        match region.kind {
            Kind::Virtual { writers, .. } => writers.contains(self.ordinal),
            _ => self.reads(region) && region.is_writable(),
        }
    }

    /// Another device's memory loses the same atomics as fine-grained memory does.
    pub fn is_remote(self, region: &Region) -> bool {
        match region.kind {
            Kind::Device { ordinal }
            | Kind::Imported { ordinal }
            | Kind::Virtual { ordinal, .. } => ordinal != self.ordinal,
            _ => false,
        }
    }
}
