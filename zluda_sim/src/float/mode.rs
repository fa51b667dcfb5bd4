//! The floating-point fields of a wave's MODE register.

use super::Float;

/// In the order of the hardware's encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Up,
    Down,
    Zero,
}

impl Rounding {
    /// Whether an inexact value of this sign always grows in magnitude.
    #[inline(always)]
    pub fn away_from_zero(self, negative: bool) -> bool {
        self == if negative { Self::Down } else { Self::Up }
    }

    /// The zero that changes nothing it is added to, not even the other zero.
    #[inline(always)]
    pub fn neutral_zero(self) -> f64 {
        if self == Self::Down { 0.0 } else { -0.0 }
    }
}

/// The low byte of MODE: rounding in bits 0 to 3, denormals in bits 4 to 7. In each nibble, the
/// low two bits govern `f32` and the high two both other widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub u8);

impl Mode {
    pub fn rounding<F: Float>(self) -> Rounding {
        match self.field(0, F::FRACTION_BITS == f32::FRACTION_BITS) {
            0 => Rounding::Nearest,
            1 => Rounding::Up,
            2 => Rounding::Down,
            _ => Rounding::Zero,
        }
    }

    pub fn flushes_inputs(self, single: bool) -> bool {
        self.field(4, single) & 1 == 0
    }

    pub fn flushes_results(self, single: bool) -> bool {
        self.field(4, single) & 2 == 0
    }

    fn field(self, nibble: u32, single: bool) -> u8 {
        (self.0 >> (nibble + if single { 0 } else { 2 })) & 3
    }
}
