//! The state of a wave, and the ways in which its execution can fail.

mod access;
mod barrier;
pub mod clock;
mod fault;
mod registers;
mod scoreboard;
pub mod scratch;
mod wave;

pub use access::{Access, Intent};
pub use barrier::Barrier;
pub use fault::Fault;
pub use hip_sys::sim::Space;
pub use registers::{
    Allocation, FIRST_ACCUMULATOR, LANES, LaneMask, MOST_LANES, Row, Sreg, Vreg, WholeRow,
    active_lanes, lane_bit,
};
pub use scoreboard::{Counter, RegisterSet, RegisterSpan, Scoreboard};
pub use wave::Wave;

/// What registers and memory hold before they are written: a NaN in every width, and no address.
pub const GARBAGE: u32 = 0xfffb_fdad;
