//! The device's clocks, which follow the host's.

use std::{sync::LazyLock, time::Instant};

pub const SHADER_KHZ: u32 = 1_000_000;

/// The count of a clock that runs at `kilohertz`.
pub fn ticks(kilohertz: u32) -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    (START.elapsed().as_nanos() * u128::from(kilohertz) / 1_000_000) as u64
}
