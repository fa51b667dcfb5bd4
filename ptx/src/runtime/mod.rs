//! The contract between the device library and the driver. `device/runtime.h` is its other half.
//!
//! A kernel that prints, allocates or can fault reaches one [`Block`] in device memory, through the
//! undefined symbol [`SYMBOL`]. All atomics stay in device memory. What the host must see goes to
//! pinned memory as plain stores, which work without PCIe atomics. A block of zeros offers nothing,
//! and is safe to run with.

mod calls;

pub use calls::Services;
pub(crate) use calls::{always_faults, may_fault, poll, raise};

pub const SYMBOL: &str = "zluda.runtime";

/// The stack that a thread must have left, for the frames that are written before the next check.
pub const STACK_RED_ZONE: usize = 512;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Block {
    /// Where the first fault is copied for the host: a [`FaultRecord`] in pinned memory.
    pub fault_record: u64,
    /// The [`Cause`] of the first fault, or zero.
    pub fault: u64,
    /// Has a buffer of its own, so that a full `output` hides no failure.
    pub assertions: Channel,
    pub output: Channel,
    pub heap: Heap,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FaultRecord {
    /// Written last.
    pub cause: u64,
    pub detail: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u64)]
pub enum Cause {
    Trap = 1,
    Breakpoint,
    Assertion,
    /// The detail is the pointer.
    BadCall,
    /// The detail is the pointer.
    BadFree,
    StackOverflow,
}

/// Carries records to the host through a ring of 64-bit words.
///
/// A record's first word is written last, and holds its length in words. A string ends with a NUL
/// and is padded to whole words. A record of `output` has the format, then a string or a word for
/// each argument. One of `assertions` has the file, function and expression, then the line, block
/// and thread as seven words.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Channel {
    /// A [`RingHeader`] and then the words, in pinned memory.
    pub ring: u64,
    pub capacity: u64,
    /// The words that threads have ever claimed.
    pub reserved: u64,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RingHeader {
    /// The words that the host has ever read and zeroed.
    pub consumed: u64,
    /// Set when a record found no room.
    pub overflowed: u64,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Heap {
    pub start: u64,
    pub granules: u64,
    /// Two bitmaps of [`Heap::bitmap_bytes`], which start as zeros.
    pub bitmaps: [u64; 2],
    pub cursor: u64,
}

impl Heap {
    /// The unit and the alignment of allocations.
    pub const GRANULE: u64 = 16;

    pub fn bitmap_bytes(granules: u64) -> u64 {
        granules.div_ceil(64) * 8
    }
}
