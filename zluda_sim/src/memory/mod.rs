//! Memory as kernels see it: global allocations, LDS and scratch, each with exact bounds.

mod address_space;
mod buffer;
mod bus;
mod pages;
mod region;
mod rights;
mod scratch;
mod view;
mod watch;

pub use address_space::AddressSpace;
pub use buffer::Buffer;
pub use bus::{Bus, Unit};
pub use pages::{Pages, SharedName, SharedPages};
pub use region::{Kind, Region};
pub use rights::{Accessor, Devices};
pub use scratch::Scratch;
pub use view::GlobalView;
pub use watch::Watch;

/// Flat addresses that share their upper half with this one lie in LDS.
pub const SHARED_APERTURE: u64 = 0x1_0000_0000_0000;
/// Flat addresses that share their upper half with this one lie in scratch.
pub const PRIVATE_APERTURE: u64 = 0x2_0000_0000_0000;
