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
        ("mad" | "madak" | "madmk", "f32") => Some(unfused_multiply_add(single)),
        ("mac", "f32") => Some(unfused_multiply_add(single).accumulating()),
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

/// It flushes denormals whatever the mode, those of the product too.
fn unfused_multiply_add(rounding: Rounding) -> Operation {
    inlined!(|a: f32, b, c| a.product(b, rounding).flushed().sum(c, rounding))
        .denormals([Flushed; 3], Flushed)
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
