//! What the manual allows as a result.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Format, mask};

#[derive(Clone)]
pub enum Expected {
    Bits(u64),
    AnyNan(Format),
    /// A number in a range, for an approximate instruction.
    Within(Format, RangeInclusive<f64>),
    /// The low and the high half of a register, each of so many bits.
    Halves(u32, Box<[Expected; 2]>),
    Either(Box<[Expected; 2]>),
    /// The manual leaves the result open, but the kernel must go on.
    Unspecified,
}

impl Expected {
    /// These bits, or any NaN if they are one.
    pub fn float(format: Format, bits: u64) -> Self {
        match format.is_nan(bits) {
            true => Self::AnyNan(format),
            false => Self::Bits(bits),
        }
    }

    /// `half` is given the position of each half's lowest bit.
    pub fn halves(bits: u32, half: impl Fn(u32) -> Self) -> Self {
        Self::Halves(bits, Box::new([half(0), half(bits)]))
    }

    pub fn or(self, other: Self) -> Self {
        Self::Either(Box::new([self, other]))
    }

    pub fn allows(&self, found: u64) -> bool {
        match self {
            Self::Bits(bits) => found == *bits,
            Self::AnyNan(format) => format.is_nan(found),
            Self::Within(format, range) => range.contains(&format.value(found)),
            Self::Halves(bits, halves) => {
                halves[0].allows(found & mask(*bits)) && halves[1].allows(found >> bits)
            }
            Self::Either(choices) => choices.iter().any(|choice| choice.allows(found)),
            Self::Unspecified => true,
        }
    }
}

impl From<u64> for Expected {
    fn from(bits: u64) -> Self {
        Self::Bits(bits)
    }
}

impl From<bool> for Expected {
    fn from(truth: bool) -> Self {
        Self::Bits(truth.into())
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bits(bits) => write!(f, "{bits:#x}"),
            Self::AnyNan(_) => write!(f, "NaN"),
            Self::Within(_, range) => write!(f, "{range:?}"),
            Self::Halves(_, halves) => write!(f, "{} above {}", halves[1], halves[0]),
            Self::Either(choices) => write!(f, "({} or {})", choices[0], choices[1]),
            Self::Unspecified => write!(f, "anything"),
        }
    }
}
