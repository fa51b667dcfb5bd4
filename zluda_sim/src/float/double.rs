//! The fused multiply-add of `f64` in integers, since no wider float is there to help.

use super::{Float, Rounding};

/// The exponent of the least denormal.
const LEAST_EXPONENT: i32 = 1 - f64::BIAS - f64::FRACTION_BITS as i32;

/// `±significand × 2^exponent`.
#[derive(Clone, Copy)]
struct Exact {
    negative: bool,
    significand: u128,
    exponent: i32,
}

pub fn scaled_fma(a: f64, b: f64, c: f64, scale: i32, rounding: Rounding) -> f64 {
    if !(a.is_finite() && b.is_finite() && c.is_finite()) {
        return a.mul_add(b, c);
    }
    let mut sum = Exact::of(a)
        .times(Exact::of(b))
        .plus(Exact::of(c), rounding);
    // Any larger scale overflows or underflows just the same.
    sum.exponent += scale.clamp(-8192, 8192);
    sum.round(rounding)
}

impl Exact {
    fn of(value: f64) -> Self {
        let biased = value.exponent_field().max(1) - 1;
        Self {
            negative: value.negative(),
            significand: (value.magnitude() - ((biased as u64) << f64::FRACTION_BITS)).into(),
            exponent: LEAST_EXPONENT + biased,
        }
    }

    fn times(self, other: Self) -> Self {
        Self {
            negative: self.negative != other.negative,
            significand: self.significand * other.significand,
            exponent: self.exponent + other.exponent,
        }
    }

    /// Exact but for the last bit, which stands for all that lies below it.
    fn plus(self, other: Self, rounding: Rounding) -> Self {
        let tops = [self, other].into_iter().filter_map(Self::top);
        let exponent = tops.max().unwrap_or(0) - 125;
        let signed = |term: Self| {
            let magnitude = term.in_units_of(exponent) as i128;
            if term.negative { -magnitude } else { magnitude }
        };
        let sum = signed(self) + signed(other);
        let negative = match sum {
            0 if self.negative == other.negative => self.negative,
            0 => rounding == Rounding::Down,
            _ => sum < 0,
        };
        Self {
            negative,
            significand: sum.unsigned_abs(),
            exponent,
        }
    }

    fn round(self, rounding: Rounding) -> f64 {
        let Some(top) = self.top() else {
            return f64::with_sign(self.negative, 0);
        };
        if top > f64::BIAS {
            return f64::overflowed(self.negative, rounding);
        }
        let ulp = (top - f64::FRACTION_BITS as i32).max(LEAST_EXPONENT);
        let quarters = self.in_units_of(ulp - 2) as u64;
        let (kept, rest) = (quarters >> 2, quarters & 3);
        let grows = match rounding {
            Rounding::Nearest => rest + (kept & 1) > 2,
            _ => rest != 0 && rounding.away_from_zero(self.negative),
        };
        let base = ((ulp - LEAST_EXPONENT) as u64) << f64::FRACTION_BITS;
        f64::with_sign(self.negative, base + kept + u64::from(grows))
    }

    /// The exponent of the leading one.
    fn top(self) -> Option<i32> {
        Some(self.exponent + self.significand.checked_ilog2()? as i32)
    }

    /// The magnitude as a multiple of `2^unit`, made odd if bits are lost.
    fn in_units_of(self, unit: i32) -> u128 {
        let distance = self.exponent.abs_diff(unit);
        if self.exponent >= unit {
            return self.significand.unbounded_shl(distance);
        }
        let kept = self.significand.unbounded_shr(distance);
        kept | u128::from(kept.unbounded_shl(distance) != self.significand)
    }
}
