//! PTX's floating-point formats, with exact arithmetic on their bits from `rustc_apfloat`.

use std::fmt;

pub use rustc_apfloat::Round;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::mask;

pub const ROUNDINGS: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    F16,
    Bf16,
    F32,
    F64,
}

/// The bits of what `$body` gives, in which `$Type` is `rustc_apfloat`'s type for `$format`.
macro_rules! compute {
    ($format:expr, $Type:ident => $body:expr) => {
        match $format {
            Format::F16 => compute!(@ Half, $Type => $body),
            Format::Bf16 => compute!(@ BFloat, $Type => $body),
            Format::F32 => compute!(@ Single, $Type => $body),
            Format::F64 => compute!(@ Double, $Type => $body),
        }
    };
    (@ $Actual:ty, $Type:ident => $body:expr) => {{
        type $Type = $Actual;
        let result: $Type = $body.value;
        result.to_bits() as u64
    }};
}

fn number<T: Float>(bits: u64) -> T {
    T::from_bits(bits.into())
}

impl Format {
    pub fn bits(self) -> u32 {
        match self {
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::Bf16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub fn min_normal(self) -> u64 {
        1 << self.fraction_bits()
    }

    pub fn infinity(self) -> u64 {
        self.sign() - self.min_normal()
    }

    pub fn one(self) -> u64 {
        self.infinity() >> 1 & self.infinity()
    }

    pub fn canonical_nan(self) -> u64 {
        self.sign() - 1
    }

    pub fn abs(self, a: u64) -> u64 {
        a & mask(self.bits() - 1)
    }

    pub fn is_nan(self, a: u64) -> bool {
        self.abs(a) > self.infinity()
    }

    /// What `.ftz` makes of an input or a result.
    pub fn flush(self, a: u64) -> u64 {
        match self.abs(a) < self.min_normal() {
            true => a & self.sign(),
            false => a,
        }
    }

    /// The value, which `f64` holds exactly.
    pub fn value(self, a: u64) -> f64 {
        match self {
            Self::F16 => {
                let wide: Double = number::<Half>(a).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            }
            Self::Bf16 => Self::F32.value(a << 16),
            Self::F32 => f32::from_bits(a as u32).into(),
            Self::F64 => f64::from_bits(a),
        }
    }

    pub fn round(self, value: f64, round: Round) -> u64 {
        let value = number::<Double>(value.to_bits());
        compute!(self, T => value.convert_r(round, &mut false))
    }

    pub fn nearest(self, value: f64) -> u64 {
        self.round(value, Round::NearestTiesToEven)
    }

    pub fn round_integer(self, value: i128, round: Round) -> u64 {
        compute!(self, T => T::from_i128_r(value, round))
    }

    pub fn add(self, a: u64, b: u64, round: Round) -> u64 {
        compute!(self, T => number::<T>(a).add_r(number(b), round))
    }

    pub fn mul(self, a: u64, b: u64, round: Round) -> u64 {
        compute!(self, T => number::<T>(a).mul_r(number(b), round))
    }

    pub fn fma(self, a: u64, b: u64, c: u64, round: Round) -> u64 {
        compute!(self, T => number::<T>(a).mul_add_r(number(b), number(c), round))
    }

    pub fn div(self, a: u64, b: u64, round: Round) -> u64 {
        compute!(self, T => number::<T>(a).div_r(number(b), round))
    }

    /// The host's root is the nearest. Its exact square tells which side of the true one it is on.
    pub fn sqrt(self, a: u64, round: Round) -> u64 {
        let wide = |a| -> Quad {
            let double = number::<Double>(self.value(a).to_bits());
            double.convert(&mut false).value
        };
        let root = self.nearest(self.value(a).sqrt());
        let square = (wide(root) * wide(root)).value;
        match round {
            Round::TowardZero | Round::TowardNegative if square > wide(a) => root - 1,
            Round::TowardPositive if square < wide(a) => root + 1,
            _ => root,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
