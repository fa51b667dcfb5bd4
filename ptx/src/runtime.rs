//! The contract between the device library and the driver. `device/runtime.h` is its other half.
//!
//! A kernel that prints, allocates or can fault reaches one [`Block`] in device memory, through the
//! undefined symbol [`SYMBOL`]. All atomics stay in device memory. What the host must see goes to
//! pinned memory as plain stores, which work without PCIe atomics. A block of zeros offers nothing,
//! and is safe to run with.

use crate::ir::{Builder, Module, Op, Operand, Signature, Type};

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

/// The parts of the block that kernels use, beside the fault record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Services {
    pub assertions: bool,
    pub output: bool,
    pub heap: bool,
}

impl Services {
    /// For a module that has been through its passes. None if it needs no block at all.
    pub fn used_by(module: &Module) -> Option<Self> {
        let mut used = None;
        for instruction in module.instructions() {
            match file(&instruction.op) {
                Some("printf") => used.get_or_insert(Self::default()).output = true,
                Some("heap") => used.get_or_insert(Self::default()).heap = true,
                Some("assert") => used.get_or_insert(Self::default()).assertions = true,
                Some("fault" | "stack") => drop(used.get_or_insert_default()),
                _ => {}
            }
        }
        used
    }
}

fn file(op: &Op) -> Option<&str> {
    Some(library_call(op)?.0)
}

fn library_call(op: &Op) -> Option<(&str, &str)> {
    match op {
        Op::Library(call) => Some((call.file, &call.function)),
        _ => None,
    }
}

/// Records a fault and ends the wave.
pub(crate) fn raise(builder: &mut Builder, cause: Cause, detail: Operand) {
    let raise = Op::library("fault", "raise", Signature::new(&[], &[Type::U64; 2]));
    builder.push(raise, [], [Operand::Immediate(cause as u64), detail]);
}

/// Counts a turn of a loop, and now and then ends the wave if there has been a fault.
pub(crate) fn poll() -> Op {
    Op::library("fault", "poll", Signature::new(&[Type::U32], &[Type::U32]))
}

pub(crate) fn always_faults(op: &Op) -> bool {
    matches!(
        library_call(op),
        Some(("fault", "raise") | ("assert", "fail"))
    )
}

pub(crate) fn may_fault(op: &Op) -> bool {
    always_faults(op)
        || matches!(
            library_call(op),
            Some(("heap", "release") | ("stack", "allocate" | "check"))
        )
}
