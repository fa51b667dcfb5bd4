//! IEEE 754 arithmetic in three widths, under any rounding mode, without touching the host's mode.

pub mod division;
mod double;
mod mode;
mod narrow;

use std::ops::Neg;

pub use mode::{Mode, Rounding};

/// A binary16 number. It has no arithmetic of its own: [`Float`] computes in `f64`.
#[derive(Clone, Copy, Debug)]
pub struct F16(pub u16);

/// A bfloat16 number. Only dot and matrix products take it.
#[derive(Clone, Copy, Debug)]
pub struct Bf16(pub u16);

pub trait Float: Copy + Neg<Output = Self> + Send + Sync + 'static {
    const EXPONENT_BITS: u32;
    const FRACTION_BITS: u32;

    const BIAS: i32 = (1 << (Self::EXPONENT_BITS - 1)) - 1;
    const SIGN: u64 = 1 << (Self::EXPONENT_BITS + Self::FRACTION_BITS);
    const INFINITE: u64 = Self::SIGN - (1 << Self::FRACTION_BITS);
    const QUIET: u64 = 1 << (Self::FRACTION_BITS - 1);
    /// The NaN of an invalid operation.
    const INVALID: u64 = Self::SIGN | Self::INFINITE | Self::QUIET;

    fn encoding(self) -> u64;
    fn from_encoding(bits: u64) -> Self;
    fn widen(self) -> f64;

    #[inline(always)]
    fn narrow(value: f64, rounding: Rounding) -> Self {
        narrow::narrow(value, rounding)
    }

    /// `(self × b + c) × 2^scale`, rounded once.
    #[inline(always)]
    fn scaled_fma(self, b: Self, c: Self, scale: i32, rounding: Rounding) -> Self {
        // The product of two narrow numbers is exact in `f64`.
        let sum = narrow::sum_rounded_to_odd(self.widen() * b.widen(), c.widen(), rounding);
        Self::narrow(sum * power_of_two(scale.clamp(-512, 512)), rounding)
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self, rounding: Rounding) -> Self {
        self.scaled_fma(b, c, 0, rounding)
    }

    #[inline(always)]
    fn sum(self, b: Self, rounding: Rounding) -> Self {
        self.fma(Self::nearest(1.0), b, rounding)
    }

    #[inline(always)]
    fn product(self, b: Self, rounding: Rounding) -> Self {
        self.fma(b, Self::nearest(rounding.neutral_zero()), rounding)
    }

    #[inline(always)]
    fn ldexp(self, scale: i32, rounding: Rounding) -> Self {
        let (one, zero) = (Self::nearest(1.0), Self::nearest(rounding.neutral_zero()));
        self.scaled_fma(one, zero, scale, rounding)
    }

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        Self::narrow(value, Rounding::Nearest)
    }

    #[inline(always)]
    fn magnitude(self) -> u64 {
        self.encoding() & !Self::SIGN
    }

    #[inline(always)]
    fn negative(self) -> bool {
        self.encoding() & Self::SIGN != 0
    }

    #[inline(always)]
    fn exponent_field(self) -> i32 {
        (self.magnitude() >> Self::FRACTION_BITS) as i32
    }

    #[inline(always)]
    fn nan(self) -> bool {
        self.magnitude() > Self::INFINITE
    }

    #[inline(always)]
    fn signalling(self) -> bool {
        self.nan() & (self.encoding() & Self::QUIET == 0)
    }

    #[inline(always)]
    fn quieted(self) -> Self {
        Self::from_encoding(self.encoding() | if self.nan() { Self::QUIET } else { 0 })
    }

    /// Turns a denormal into the zero of its sign.
    #[inline(always)]
    fn flushed(self) -> Self {
        let bits = self.encoding();
        Self::from_encoding(if bits & Self::INFINITE == 0 {
            bits & Self::SIGN
        } else {
            bits
        })
    }

    /// What a result too large for the type rounds to.
    #[inline(always)]
    fn overflowed(negative: bool, rounding: Rounding) -> Self {
        let finite = rounding != Rounding::Nearest && !rounding.away_from_zero(negative);
        Self::with_sign(negative, Self::INFINITE - u64::from(finite))
    }

    #[inline(always)]
    fn with_sign(negative: bool, magnitude: u64) -> Self {
        Self::from_encoding(magnitude | if negative { Self::SIGN } else { 0 })
    }
}

/// `2^exponent`, for an exponent in the normal range.
#[inline(always)]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + f64::BIAS) as u64) << f64::FRACTION_BITS)
}

impl Neg for F16 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0 ^ Self::SIGN as u16)
    }
}

impl Float for F16 {
    const EXPONENT_BITS: u32 = 5;
    const FRACTION_BITS: u32 = 10;

    #[inline(always)]
    fn encoding(self) -> u64 {
        self.0.into()
    }

    #[inline(always)]
    fn from_encoding(bits: u64) -> Self {
        Self(bits as u16)
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        let magnitude = u32::from(self.0 & 0x7fff);
        let aligned = magnitude << (f32::FRACTION_BITS - Self::FRACTION_BITS);
        let bits = match magnitude {
            0..0x400 => (magnitude as f32 / (1 << 24) as f32).to_bits(),
            0x400..0x7c00 => aligned + (((f32::BIAS - Self::BIAS) as u32) << f32::FRACTION_BITS),
            _ => aligned | f32::INFINITE as u32,
        };
        f32::from_bits(bits | (u32::from(self.0 >> 15) << 31)).into()
    }
}

impl Neg for Bf16 {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0 ^ Self::SIGN as u16)
    }
}

impl Float for Bf16 {
    const EXPONENT_BITS: u32 = 8;
    const FRACTION_BITS: u32 = 7;

    #[inline(always)]
    fn encoding(self) -> u64 {
        self.0.into()
    }

    #[inline(always)]
    fn from_encoding(bits: u64) -> Self {
        Self(bits as u16)
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        f32::from_bits(u32::from(self.0) << 16).into()
    }
}

impl Float for f32 {
    const EXPONENT_BITS: u32 = 8;
    const FRACTION_BITS: u32 = 23;

    #[inline(always)]
    fn encoding(self) -> u64 {
        self.to_bits().into()
    }

    #[inline(always)]
    fn from_encoding(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const EXPONENT_BITS: u32 = 11;
    const FRACTION_BITS: u32 = 52;

    #[inline(always)]
    fn encoding(self) -> u64 {
        self.to_bits()
    }

    #[inline(always)]
    fn from_encoding(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }

    #[inline(always)]
    fn narrow(value: f64, _: Rounding) -> Self {
        value
    }

    fn scaled_fma(self, b: Self, c: Self, scale: i32, rounding: Rounding) -> Self {
        double::scaled_fma(self, b, c, scale, rounding)
    }
}
