//! PTX's integer types, whose values the references hold in `i128`.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    pub bits: u32,
    pub signed: bool,
}

pub const U8: Int = Int::unsigned(8);
pub const U16: Int = Int::unsigned(16);
pub const U32: Int = Int::unsigned(32);
pub const U64: Int = Int::unsigned(64);
pub const S8: Int = Int::signed(8);
pub const S16: Int = Int::signed(16);
pub const S32: Int = Int::signed(32);
pub const S64: Int = Int::signed(64);
/// The types that arithmetic takes.
pub const INTS: [Int; 6] = [U16, U32, U64, S16, S32, S64];

impl Int {
    pub const fn unsigned(bits: u32) -> Self {
        let signed = false;
        Self { bits, signed }
    }

    pub const fn signed(bits: u32) -> Self {
        let signed = true;
        Self { bits, signed }
    }

    pub fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub fn min(self) -> i128 {
        if self.signed {
            -1 << (self.bits - 1)
        } else {
            0
        }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits) - 1
    }

    /// The number in the low bits of `register`.
    pub fn value(self, register: u64) -> i128 {
        let value = i128::from(register & mask(self.bits));
        match value > self.max() {
            true => value - (1 << self.bits),
            false => value,
        }
    }

    /// The number in the element `index` of a packed register.
    pub fn element(self, register: u64, index: u32) -> i128 {
        self.value(register >> (index * self.bits))
    }

    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & mask(self.bits)
    }

    pub fn clamp(self, value: i128) -> i128 {
        value.clamp(self.min(), self.max())
    }

    pub fn saturate(self, value: i128) -> u64 {
        self.wrap(self.clamp(value))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 's' } else { 'u' }, self.bits)
    }
}

/// The lowest `bits` bits.
pub fn mask(bits: u32) -> u64 {
    ((1_u128 << bits) - 1) as u64
}
