//! The types of matrix elements: their values, their packing, and inputs to try.

use std::fmt;

use fastrand::Rng;
use rustc_apfloat::{Float, FloatConvert, ieee};

use self::Element::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    B1,
    U4,
    S4,
    U8,
    S8,
    S32,
    E4M3,
    E5M2,
    F16,
    BF16,
    TF32,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug)]
pub enum Inputs {
    /// Floats are small integers. Their sums are exact, whatever the order and the precision.
    Exact,
    /// Floats are of like size and use all their digits, so that every step rounds.
    Rounded,
    AnyBits,
    /// Zeros, subnormals, the largest values, infinities, NaNs, and sums that overflow.
    Edges,
    /// Floats are subnormal or a little above.
    Tiny,
}

impl Element {
    pub fn bits(self) -> usize {
        match self {
            B1 => 1,
            U4 | S4 => 4,
            U8 | S8 | E4M3 | E5M2 => 8,
            F16 | BF16 => 16,
            S32 | TF32 | F32 => 32,
            F64 => 64,
        }
    }

    pub fn register_bits(self) -> usize {
        self.bits().max(32)
    }

    pub fn per_register(self) -> usize {
        self.register_bits() / self.bits()
    }

    /// The width of a float's fraction field.
    fn fraction_bits(self) -> Option<usize> {
        match self {
            E5M2 => Some(2),
            E4M3 => Some(3),
            BF16 => Some(7),
            F16 => Some(10),
            TF32 | F32 => Some(23),
            F64 => Some(52),
            _ => None,
        }
    }

    pub fn integer(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        match self {
            S4 | S8 | S32 => (bits << spare).cast_signed() >> spare,
            _ => bits.cast_signed(),
        }
    }

    pub fn float(self, bits: u64) -> f64 {
        fn widen<F: FloatConvert<ieee::Double>>(bits: u64) -> f64 {
            let wide = F::from_bits(bits.into()).convert(&mut false).value;
            f64::from_bits(wide.to_bits() as u64)
        }
        match self {
            E4M3 => widen::<ieee::Float8E4M3FN>(bits),
            E5M2 => widen::<ieee::Float8E5M2>(bits),
            F16 => widen::<ieee::Half>(bits),
            BF16 => widen::<ieee::BFloat>(bits),
            TF32 => widen::<ieee::Single>(bits >> 13 << 13),
            F32 => widen::<ieee::Single>(bits),
            F64 => f64::from_bits(bits),
            _ => panic!("{self} is not a float"),
        }
    }

    /// The bits of the nearest float.
    pub fn nearest(self, value: f64) -> u64 {
        fn narrow<F: Float>(value: f64) -> u64
        where
            ieee::Double: FloatConvert<F>,
        {
            let wide = ieee::Double::from_bits(value.to_bits().into());
            wide.convert(&mut false).value.to_bits() as u64
        }
        match self {
            E4M3 => narrow::<ieee::Float8E4M3FN>(value),
            E5M2 => narrow::<ieee::Float8E5M2>(value),
            F16 => narrow::<ieee::Half>(value),
            BF16 => narrow::<ieee::BFloat>(value),
            TF32 | F32 => narrow::<ieee::Single>(value),
            F64 => value.to_bits(),
            _ => panic!("{self} is not a float"),
        }
    }

    /// Equal bits, or two NaNs.
    pub fn same(self, x: u64, y: u64) -> bool {
        let nan = |bits| self.fraction_bits().is_some() && self.float(bits).is_nan();
        x == y || (nan(x) && nan(y))
    }

    pub fn sample(self, inputs: Inputs, rng: &mut Rng) -> u64 {
        let all = u64::MAX >> (64 - self.bits());
        let top = all / 2 + 1;
        let Some(fraction) = self.fraction_bits() else {
            let distance = rng.u64(..if self == S32 { 200 } else { 2 });
            return all
                & match inputs {
                    Inputs::Edges => {
                        [distance, !distance, top + distance, top + !distance % top][rng.usize(..4)]
                    }
                    _ => rng.u64(..),
                };
        };
        let sign = top * rng.u64(..2);
        match inputs {
            Inputs::AnyBits => rng.u64(..=all),
            Inputs::Rounded => sign | self.nearest(0.25 + 3.0 * rng.f64()),
            Inputs::Tiny if rng.bool() => sign | rng.u64(..2 << fraction),
            // They are rare, so that most sums stay finite.
            Inputs::Edges if rng.usize(..24) == 0 => {
                let (normal, infinity) = (1 << fraction, (top - 1) >> fraction << fraction);
                let edges = [
                    0,
                    1,
                    normal - 1,
                    normal,
                    infinity - 1,
                    infinity,
                    top - 2,
                    top - 1,
                ];
                sign | edges[rng.usize(..edges.len())]
            }
            _ => sign | self.nearest(rng.u8(..4).into()),
        }
    }

    /// The first element goes into the lowest bits.
    pub fn pack(self, elements: &[u64]) -> Vec<u8> {
        let bit = |n: usize| (elements[n / self.bits()] >> (n % self.bits()) & 1) as u8;
        let byte = |byte| (0..8).map(|n| bit(8 * byte + n) << n).sum();
        (0..elements.len() * self.bits() / 8).map(byte).collect()
    }

    pub fn unpack(self, bytes: &[u8]) -> Vec<u64> {
        let bit = |n: usize| u64::from(bytes[n / 8] >> (n % 8) & 1);
        let element = |i| {
            (0..self.bits())
                .map(|n| bit(i * self.bits() + n) << n)
                .sum()
        };
        (0..bytes.len() * 8 / self.bits()).map(element).collect()
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
