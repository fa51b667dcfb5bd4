//! Rounding to `f16` and `f32` by way of `f64`, in straight-line code that vectorises.

use super::{Float, Rounding, power_of_two};

#[inline(always)]
pub fn narrow<F: Float>(value: f64, rounding: Rounding) -> F {
    let negative = value.negative();
    let exponent = (value.exponent_field() - f64::BIAS).clamp(1 - F::BIAS, F::BIAS + 1);
    let ulps = value.abs() * power_of_two(F::FRACTION_BITS as i32 - exponent);
    let whole = if rounding == Rounding::Nearest {
        ulps.round_ties_even()
    } else if rounding.away_from_zero(negative) {
        ulps.ceil()
    } else {
        ulps.floor()
    };
    // Adding 2^52 leaves a small integer in the fraction field. Its leading one, and any carry
    // out of it, then raise the exponent field to the right value.
    let integer_base = power_of_two(52);
    let significand = (whole + integer_base)
        .to_bits()
        .wrapping_sub(integer_base.to_bits());
    let magnitude = significand.wrapping_add(((exponent + F::BIAS - 1) as u64) << F::FRACTION_BITS);

    if !value.is_finite() {
        let payload = value.quieted().to_bits() >> (f64::FRACTION_BITS - F::FRACTION_BITS);
        F::with_sign(negative, F::INFINITE | (payload & (2 * F::QUIET - 1)))
    } else if magnitude >= F::INFINITE {
        F::overflowed(negative, rounding)
    } else {
        F::with_sign(negative, magnitude)
    }
}

/// `a + b`, with the last bit set if it is inexact, so that narrowing it is as good as rounding
/// the exact sum. `rounding` only decides the sign of a zero.
#[inline(always)]
pub fn sum_rounded_to_odd(a: f64, b: f64, rounding: Rounding) -> f64 {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    if error.abs() > 0.0 {
        let overshot = error.negative() != sum.negative();
        f64::from_bits(sum.to_bits().wrapping_sub(u64::from(overshot)) | 1)
    } else if sum == 0.0 && rounding == Rounding::Down {
        f64::with_sign(a.negative() | b.negative(), 0)
    } else {
        sum
    }
}
