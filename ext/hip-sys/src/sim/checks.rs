//! Hearing of faults, and of what the probes in a kernel find.

use std::ffi::c_char;
use std::fmt;

use crate::{Hip, hipError_t, hipFunction_t, hipStream_t};

#[derive(Clone, Copy)]
pub struct Checks {
    /// Sends all later reports to an observer, and none to stderr. It is called on any thread, while
    /// the kernel stands still and before HIP knows of a fault, and must not call HIP.
    pub observe: extern "C" fn(Observer),
    /// Makes probes take the allocation at an address for one of so many bytes that are yet to be
    /// written, or with 0 for one that was freed. That holds at once, or else in a stream's order.
    pub watch: extern "C" fn(u64, u64, Maybe<hipStream_t>) -> hipError_t,
}

pub type Observer = extern "C" fn(&Report);

impl Hip {
    /// The functions stay valid for as long as the library is loaded.
    pub fn checks(&self) -> Option<Checks> {
        // SAFETY: The functions of these names have these types.
        unsafe {
            Some(Checks {
                observe: *self.__library.get(c"zludaSimObserve").ok()?,
                watch: *self.__library.get(c"zludaSimWatch").ok()?,
            })
        }
    }
}

#[repr(C)]
pub struct Report {
    pub finding: Finding,
    pub function: hipFunction_t,
    /// The address of the kernel's first instruction.
    pub entry: u64,
    pub workgroup_size: [u32; 3],
    /// Whether it ends the kernel.
    pub is_fault: bool,
    /// Of a fault: what went wrong in the hardware's terms, and the instruction. Else empty.
    pub description: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    pub problem: Problem,
    pub workgroup: [u32; 3],
    pub actor: Actor,
    /// The earlier access of a race, or the second of two barriers.
    pub other: Maybe<Actor>,
    pub place: Maybe<Place>,
    /// What the access was meant for, or else what is nearest.
    pub object: Maybe<Object>,
    /// How often these instructions had this problem since their last report. The rest describes
    /// one of those times.
    pub count: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Problem {
    OutOfBounds,
    /// The memory is read-only, or another device's.
    Forbidden,
    Freed,
    Misaligned,
    Unwritten,
    Race,
    /// The other work-item never came to the barrier that the actor was at, and went on.
    SkippedBarrier,
    /// Work-items that must meet at one barrier are at two.
    DifferentBarriers,
    /// All of the workgroup waits.
    Deadlock,
    /// Only the report's description says what.
    Other,
}

/// A work-item at an instruction.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    /// Its number in the workgroup, counted in x first.
    pub workitem: u32,
    /// The low half of the instruction's address.
    pub code: u32,
    pub deed: Deed,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Read,
    Write,
    Update,
    Wait,
    Other,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub space: Space,
    pub address: u64,
    pub bytes: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Global,
    Lds,
    Scratch,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Global => "global",
            Self::Lds => "LDS",
            Self::Scratch => "scratch",
        })
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub address: u64,
    pub bytes: u64,
    pub kind: ObjectKind,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Allocation,
    FreedAllocation,
    /// One whose size a probe gave.
    Variable,
    /// All of the LDS or scratch memory from its address on.
    Rest,
}

/// An `Option` that can cross between libraries.
#[repr(C, u8)]
#[derive(Clone, Copy, Debug)]
pub enum Maybe<T> {
    Absent,
    Present(T),
}

impl<T> Maybe<T> {
    pub fn get(self) -> Option<T> {
        match self {
            Self::Absent => None,
            Self::Present(value) => Some(value),
        }
    }
}

impl<T> From<Option<T>> for Maybe<T> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Absent, Self::Present)
    }
}
