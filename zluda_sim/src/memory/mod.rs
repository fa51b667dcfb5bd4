//! Memory as kernels see it: global allocations, LDS and scratch, each with exact bounds.

mod address_space;
mod buffer;
mod bus;
mod pages;
mod rights;
mod view;
mod watch;

use std::fmt;

pub use address_space::{AddressSpace, Kind, Region};
pub use buffer::Buffer;
pub use bus::{Bus, Scratch, Unit};
pub use hip_sys::sim::Space;
pub use pages::{Pages, SharedName, SharedPages};
pub use rights::{Accessor, Devices};
pub use view::GlobalView;
pub use watch::Watch;

/// Flat addresses that share their upper half with this one lie in LDS.
pub const SHARED_APERTURE: u64 = 0x1_0000_0000_0000;
/// Flat addresses that share their upper half with this one lie in scratch.
pub const PRIVATE_APERTURE: u64 = 0x2_0000_0000_0000;

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub bytes: u32,
    pub intent: Intent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
    /// An atomic. Only those that PCIe has (integer add, exchange and compare-and-swap) reach
    /// fine-grained memory.
    Update {
        crosses_pcie: bool,
    },
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.intent {
            Intent::Read => "reads",
            Intent::Write => "writes",
            Intent::Update { .. } => "updates",
        };
        write!(f, "{verb} {} bytes", self.bytes)
    }
}
