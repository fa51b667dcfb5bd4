//! The three helpers of the division sequence.
//!
//! AMD's pseudo-code for them is wrong. These follow the rules that AMD's emulator, rocjitsu,
//! reports from checks on gfx1100 hardware.

use super::{Float, Rounding};

/// The power of two by which a troublesome operand is moved.
const fn step<F: Float>() -> i32 {
    if F::FRACTION_BITS == f32::FRACTION_BITS {
        64
    } else {
        128
    }
}

/// Moves `value`, which is one of the other two, to where Newton's iteration cannot overflow or
/// underflow. The flag says that the quotient must be moved back.
pub fn scale<F: Float>(value: F, denominator: F, numerator: F, rounding: Rounding) -> (F, bool) {
    let (below, above) = (denominator.exponent_field(), numerator.exponent_field());
    let far = (F::BIAS + 1) * 3 / 4;
    let (huge_quotient, tiny_quotient) = (above - below >= far, below - above >= far);
    let tiny_reciprocal = below >= 2 * F::BIAS - 1;
    let tiny_remainder = above <= F::FRACTION_BITS as i32 + 1;

    let (denominator_steps, numerator_steps) = match () {
        _ if huge_quotient => (1, 0),
        _ if tiny_quotient && tiny_reciprocal => (-1, 0),
        _ if tiny_quotient => (0, 1),
        _ if tiny_reciprocal => (-1, -1),
        _ if below == 0 || tiny_remainder => (1, 1),
        _ => (0, 0),
    };
    let is_denominator = value.encoding() == denominator.encoding();
    let steps = if is_denominator {
        denominator_steps
    } else {
        numerator_steps
    };
    let scaled = if denominator.magnitude() == 0 || numerator.magnitude() == 0 {
        F::from_encoding(F::INVALID)
    } else if steps == 0 {
        value.quieted()
    } else {
        value.ldexp(steps * step::<F>(), rounding)
    };
    (scaled, denominator_steps != numerator_steps)
}

/// The last refinement of `quotient`, which also undoes [`scale`].
#[inline(always)]
pub fn fmas<F: Float>(a: F, b: F, quotient: F, move_back: bool, rounding: Rounding) -> F {
    let direction = if quotient.exponent_field() > F::BIAS {
        1
    } else {
        -1
    };
    let scale = if move_back {
        direction * step::<F>()
    } else {
        0
    };
    a.scaled_fma(b, quotient, scale, rounding)
}

/// Gives the quotient its sign, and replaces it in the special cases.
#[inline(always)]
pub fn fixup<F: Float>(quotient: F, denominator: F, numerator: F, rounding: Rounding) -> F {
    let negative = denominator.negative() != numerator.negative();
    let (below, above) = (denominator.magnitude(), numerator.magnitude());
    let vanishes = F::FRACTION_BITS >= f32::FRACTION_BITS
        && denominator.exponent_field() - numerator.exponent_field()
            > F::BIAS + F::FRACTION_BITS as i32;
    match (
        below == 0 || above == F::INFINITE,
        above == 0 || below == F::INFINITE,
    ) {
        _ if numerator.nan() => numerator.quieted(),
        _ if denominator.nan() => denominator.quieted(),
        (true, true) => F::from_encoding(F::INVALID),
        (true, false) => F::with_sign(negative, F::INFINITE),
        (false, true) => F::with_sign(negative, 0),
        _ if vanishes => F::with_sign(negative, rounding.away_from_zero(negative).into()),
        _ if quotient.magnitude() >= F::INFINITE => F::overflowed(negative, rounding),
        _ => F::with_sign(negative, quotient.magnitude()),
    }
}
