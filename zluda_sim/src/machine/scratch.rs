//! What a kernel is told of its scratch memory, where it has to set that up itself.
//!
//! A wave's scratch lies at no device address here. The values below only show whether the kernel
//! has added them up as the ABI demands, so all waves get the same ones.

/// Adding [`WAVE_OFFSET`] to it carries into the upper half.
pub const QUEUE_ADDRESS: u64 = 0x3000_ffff_f000;
pub const WAVE_OFFSET: u32 = 0x2000;
pub const WAVE_ADDRESS: u64 = QUEUE_ADDRESS + WAVE_OFFSET as u64;

/// The buffer resource of scratch memory at `address`. Its other fields ask for no bounds, and for
/// the lanes' words to lie side by side.
pub const fn resource(address: u64) -> u128 {
    0x31c1_6000_ffff_ffff_8000_0000_0000_0000 | address as u128
}
