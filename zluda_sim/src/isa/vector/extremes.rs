//! The table of floating-point minima, maxima and medians. They come with three rules for NaNs.

use super::{
    float::inlined,
    operation::{Operation, op},
};
use crate::{
    float::{F16, Float},
    isa::value::Value,
};

/// A quiet NaN loses to a number, and a signalling NaN beats everything.
const IEEE_2008: u8 = 0;
/// Any NaN loses to a number.
const NUMBER: u8 = 1;
/// Any NaN beats a number.
const PROPAGATING: u8 = 2;

pub fn find(name: &str) -> Option<Operation> {
    match name.rsplit_once('_')? {
        (stem, "f16") => of_width::<F16>(stem),
        (stem, "f32") => of_width::<f32>(stem),
        (stem, "f64") => of_width::<f64>(stem),
        _ => None,
    }
}

fn of_width<F: Float + Value>(stem: &str) -> Option<Operation> {
    match stem.strip_suffix("_num") {
        Some(stem) => by_rule::<F, NUMBER>(stem),
        None if stem.contains("imum") => by_rule::<F, PROPAGATING>(&stem.replace("imum", "")),
        None => by_rule::<F, IEEE_2008>(stem),
    }
}

fn by_rule<F: Float + Value, const RULE: u8>(stem: &str) -> Option<Operation> {
    let (min, max) = (min::<F, RULE>, max::<F, RULE>);
    Some(match stem {
        "min" => inlined!(|a, b| min(a, b)),
        "max" => inlined!(|a, b| max(a, b)),
        _ if const { F::FRACTION_BITS == f64::FRACTION_BITS } => return None,
        "min3" => inlined!(|a, b, c| min(min(a, b), c)),
        "max3" => inlined!(|a, b, c| max(max(a, b), c)),
        "minmax" => inlined!(|a, b, c| max(min(a, b), c)),
        "maxmin" => inlined!(|a, b, c| min(max(a, b), c)),
        "med3" => op(median::<F, RULE>),
        _ => return None,
    })
}

#[inline(always)]
fn min<F: Float, const RULE: u8>(a: F, b: F) -> F {
    let a_wins = (a.widen() < b.widen()) | ((a.widen() == b.widen()) & a.negative());
    extreme::<F, RULE>(a, b, a_wins)
}

#[inline(always)]
fn max<F: Float, const RULE: u8>(a: F, b: F) -> F {
    let a_wins = (a.widen() > b.widen()) | ((a.widen() == b.widen()) & b.negative());
    extreme::<F, RULE>(a, b, a_wins)
}

#[inline(always)]
fn extreme<F: Float, const RULE: u8>(a: F, b: F, a_wins: bool) -> F {
    let takes_a = match RULE {
        IEEE_2008 => a.signalling() | (!b.signalling() & (b.nan() | a_wins)),
        NUMBER => b.nan() | a_wins,
        _ => a.signalling() | (!b.signalling() & (a.nan() | a_wins)),
    };
    (if takes_a { a } else { b }).quieted()
}

fn median<F: Float, const RULE: u8>(a: F, b: F, c: F) -> F {
    let (min, max) = (min::<F, RULE>, max::<F, RULE>);
    let greatest = max(max(a, b), c).widen();
    match () {
        _ if a.nan() || b.nan() || c.nan() => min(min(a, b), c),
        _ if greatest == a.widen() => max(b, c),
        _ if greatest == b.widen() => max(a, c),
        _ => max(a, b),
    }
}
