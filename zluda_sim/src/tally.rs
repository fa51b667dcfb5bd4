//! Counts for chosen launches: their instructions, and how many lanes had work in them.
//!
//! Lanes are counted by a step of their own, which is translated only once a tally has been asked for.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use hip_sys::sim::Tally;

static IS_IN_USE: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CHOSEN: Cell<Option<&'static Tally>> = const { Cell::new(None) };
}

/// Sums over the instructions that obey EXEC.
#[derive(Clone, Copy, Default)]
pub struct LaneUse {
    pub lanes: u64,
    pub active: u64,
}

/// For the launches that this thread makes from now on.
pub fn choose(tally: Option<&'static Tally>) {
    IS_IN_USE.fetch_or(tally.is_some(), Relaxed);
    CHOSEN.set(tally);
}

pub fn chosen() -> Option<&'static Tally> {
    CHOSEN.get()
}

pub fn counts_lanes() -> bool {
    IS_IN_USE.load(Relaxed)
}

pub fn add(tally: &Tally, instructions: u64, waves: impl Iterator<Item = LaneUse>) {
    tally.wave_instructions.fetch_add(instructions, Relaxed);
    for LaneUse { lanes, active } in waves {
        tally.lanes.fetch_add(lanes, Relaxed);
        tally.active_lanes.fetch_add(active, Relaxed);
    }
}
