//! Warp exchanges and atomics, against evaluators written from the PTX manual.

mod atomics;
mod blocks;
mod exchanges;

use fastrand::Rng;

const HEADER: &str = ".version 8.8\n.target sm_90\n.address_size 64\n";

/// The same numbers on every run, and others for each `name`.
fn seeded(name: &str) -> Rng {
    let mix = |seed: u64, byte| seed.wrapping_mul(131).wrapping_add(u64::from(byte));
    Rng::with_seed(name.bytes().fold(0, mix))
}
