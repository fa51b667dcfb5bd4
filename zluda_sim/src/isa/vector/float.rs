//! The table of floating-point operations.
//!
//! Approximate operations are computed in `f64` and rounded to nearest, which is within the
//! hardware's error bounds but not the same bits.

use std::ops::{Add, Mul, Sub};

use super::{
    operation::{
        Denormals::{ByMode, Flushed, Kept},
        Operation, op,
    },
    trigonometry,
};
use crate::{
    float::{F16, Float, Mode, Rounding, division},
    isa::value::{Type, Value},
};

/// An operation whose function is too large to be inlined unasked.
macro_rules! inlined {
    ($($closure:tt)*) => { op(#[inline(always)] move $($closure)*) };
}
pub(super) use inlined;

pub fn find(name: &str, mode: Mode) -> Option<Operation> {
    let (single, other) = (mode.rounding::<f32>(), mode.rounding::<f64>());
    match name.rsplit_once('_')? {
        ("fmac", of) => Some(find(&format!("fma_{of}"), mode)?.accumulating()),
        ("fmaak" | "fmamk", of) => find(&format!("fma_{of}"), mode),
        ("trig_preop", "f64") => Some(op(trigonometry::segment_of_two_over_pi)),
        ("ldexp", "f16") => Some(inlined!(|a: F16, n: i16| a.ldexp(n.into(), other))),
        ("frexp_exp_i16", "f16") => Some(op(|a: F16| split(a).1 as i16)),
        (stem, "f16") => any_width::<F16>(stem, other).or_else(|| narrow::<F16>(stem)),
        (stem, "f32") => native(stem, single, f32::mul_add)
            .or_else(|| any_width::<f32>(stem, single))
            .or_else(|| narrow::<f32>(stem))
            .or_else(|| wide::<f32>(stem, single)),
        (stem, "f64") => native(stem, other, f64::mul_add)
            .or_else(|| any_width::<f64>(stem, other))
            .or_else(|| wide::<f64>(stem, other)),
        _ => None,
    }
}

/// The host's own instructions, where they round as asked.
fn native<F: Value + Add<Output = F> + Sub<Output = F> + Mul<Output = F>>(
    stem: &str,
    rounding: Rounding,
    fma: impl Fn(F, F, F) -> F + Copy + Send + Sync + 'static,
) -> Option<Operation> {
    Some(match stem {
        _ if rounding != Rounding::Nearest => return None,
        "add" => op(F::add),
        "sub" => op(F::sub),
        "subrev" => op(|a: F, b: F| b - a),
        "mul" => op(F::mul),
        "fma" => op(fma),
        _ => return None,
    })
}

fn any_width<F: Float + Value>(stem: &str, rounding: Rounding) -> Option<Operation> {
    Some(match stem {
        "add" => inlined!(|a: F, b| a.sum(b, rounding)),
        "sub" => inlined!(|a: F, b: F| a.sum(-b, rounding)),
        "subrev" => inlined!(|a: F, b: F| b.sum(-a, rounding)),
        "mul" => inlined!(|a: F, b| a.product(b, rounding)),
        "fma" => inlined!(|a: F, b, c| a.fma(b, c, rounding)),
        "min" => inlined!(|a: F, b| min(a, b)),
        "max" => inlined!(|a: F, b| max(a, b)),
        "floor" => through_f64::<F>(f64::floor),
        "ceil" => through_f64::<F>(f64::ceil),
        "trunc" => through_f64::<F>(f64::trunc),
        "rndne" => through_f64::<F>(f64::round_ties_even),
        "fract" => op(move |a: F| {
            let fraction = a.sum(F::nearest(-a.widen().floor()), rounding);
            // The fraction of a tiny negative number must not round up to one.
            F::from_encoding(fraction.encoding() - u64::from(fraction.widen() == 1.0))
        }),
        "frexp_mant" => op(|a: F| split(a).0),
        "rcp" | "rcp_iflag" => approximation::<F>(f64::recip),
        "sqrt" => approximation::<F>(f64::sqrt),
        "rsq" => approximation::<F>(|a| a.sqrt().recip()),
        "div_fixup" => inlined!(|quotient: F, below, above| {
            division::fixup(quotient, below, above, rounding)
        })
        .denormals([Kept, ByMode, ByMode], Kept),
        _ => return None,
    })
}

/// What only `f16` and `f32` have.
fn narrow<F: Float + Value>(stem: &str) -> Option<Operation> {
    Some(match stem {
        "min3" => inlined!(|a: F, b, c| min(min(a, b), c)),
        "max3" => inlined!(|a: F, b, c| max(max(a, b), c)),
        "minmax" => inlined!(|a: F, b, c| max(min(a, b), c)),
        "maxmin" => inlined!(|a: F, b, c| min(max(a, b), c)),
        "med3" => op(median::<F>),
        "exp" => approximation::<F>(f64::exp2),
        "log" => approximation::<F>(f64::log2),
        "sin" => through_f64::<F>(trigonometry::sin_of_turns),
        "cos" => through_f64::<F>(trigonometry::cos_of_turns),
        _ => return None,
    })
}

/// What only `f32` and `f64` have.
fn wide<F: Float + Value>(stem: &str, rounding: Rounding) -> Option<Operation> {
    Some(match stem {
        "ldexp" => inlined!(|a: F, n| a.ldexp(n, rounding)),
        "frexp_exp_i32" => op(|a: F| split(a).1),
        "div_scale" => inlined!(|a: F, below, above| division::scale(a, below, above, rounding)),
        "div_fmas" => inlined!(|a: F, b, c, flag| division::fmas(a, b, c, flag, rounding))
            .denormals([Kept; 3], ByMode),
        _ => return None,
    })
}

fn through_f64<F: Float + Value>(
    function: impl Fn(f64) -> f64 + Copy + Send + Sync + 'static,
) -> Operation {
    inlined!(|a: F| F::nearest(function(a.widen())))
}

/// In `f32`, the transcendental unit flushes denormals whatever the mode.
fn approximation<F: Float + Value>(
    function: impl Fn(f64) -> f64 + Copy + Send + Sync + 'static,
) -> Operation {
    let denormals = if F::TYPE == Type::F32 {
        Flushed
    } else {
        ByMode
    };
    through_f64::<F>(function).denormals([denormals; 3], denormals)
}

#[inline(always)]
fn min<F: Float>(a: F, b: F) -> F {
    extreme(
        a,
        b,
        (a.widen() < b.widen()) | ((a.widen() == b.widen()) & a.negative()),
    )
}

#[inline(always)]
fn max<F: Float>(a: F, b: F) -> F {
    extreme(
        a,
        b,
        (a.widen() > b.widen()) | ((a.widen() == b.widen()) & b.negative()),
    )
}

/// A quiet NaN loses to a number, and a signalling NaN beats everything.
#[inline(always)]
fn extreme<F: Float>(a: F, b: F, a_wins: bool) -> F {
    let takes_a = a.signalling() | (!b.signalling() & (b.nan() | a_wins));
    (if takes_a { a } else { b }).quieted()
}

fn median<F: Float>(a: F, b: F, c: F) -> F {
    let greatest = max(max(a, b), c).widen();
    match () {
        _ if a.nan() || b.nan() || c.nan() => min(min(a, b), c),
        _ if greatest == a.widen() => max(b, c),
        _ if greatest == b.widen() => max(a, c),
        _ => max(a, b),
    }
}

/// C's `frexp`.
fn split<F: Float>(a: F) -> (F, i32) {
    let magnitude = a.magnitude();
    if magnitude == 0 || magnitude >= F::INFINITE {
        return (a.quieted(), 0);
    }
    let shift = F::FRACTION_BITS.saturating_sub(magnitude.ilog2());
    let fraction = (magnitude << shift) & (2 * F::QUIET - 1);
    let mantissa = F::with_sign(a.negative(), F::nearest(0.5).encoding() | fraction);
    (
        mantissa,
        a.exponent_field().max(1) - shift as i32 - F::BIAS + 1,
    )
}
