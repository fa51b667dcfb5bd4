//! Seeded random numbers, the same on every machine.

/// The SplitMix64 generator.
pub struct Random(u64);

impl Random {
    /// Each name gives a sequence of its own.
    pub fn named(name: &str) -> Self {
        let mix = |state: u64, byte| Self(state ^ u64::from(byte)).word();
        Self(name.bytes().fold(0, mix))
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.word() % limit
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }
}
