//! The table of comparisons.

use super::{
    float::inlined,
    operation::{Operation, op},
};
use crate::{
    float::{F16, Float},
    isa::{predicate::Predicate, value::Value},
};

pub fn find(name: &str) -> Option<Operation> {
    let rest = name
        .strip_prefix("cmp_")
        .or_else(|| name.strip_prefix("cmpx_"))?;
    let (predicate, of) = rest.split_once('_')?;
    if predicate == "class" {
        let operation = match of {
            "f16" => inlined!(|a: F16, classes: u16| in_class(a, classes.into())),
            "f32" => op(in_class::<f32>),
            "f64" => op(in_class::<f64>),
            _ => return None,
        };
        return Some(operation.keeping_denormals());
    }
    let predicate = Predicate::named(predicate)?;
    Some(match of {
        "u16" => compare::<u16>(predicate),
        "i16" => compare::<i16>(predicate),
        "u32" => compare::<u32>(predicate),
        "i32" => compare::<i32>(predicate),
        "u64" => compare::<u64>(predicate),
        "i64" => compare::<i64>(predicate),
        "f16" => inlined!(|a: F16, b: F16| predicate.holds(a.widen(), b.widen())),
        "f32" => compare::<f32>(predicate),
        "f64" => compare::<f64>(predicate),
        _ => return None,
    })
}

fn compare<T: Value + PartialOrd>(predicate: Predicate) -> Operation {
    op(move |a: T, b: T| predicate.holds(a, b))
}

/// Bits 0 and 1 of `classes` are the signalling and quiet NaNs. Bits 2 to 9 run along the number
/// line: infinite, normal, denormal and zero, and back again.
#[inline(always)]
fn in_class<F: Float>(a: F, classes: u32) -> bool {
    let magnitude = a.magnitude();
    let rank = u32::from(magnitude != 0)
        + u32::from(a.exponent_field() != 0)
        + u32::from(magnitude == F::INFINITE);
    let class = match () {
        _ if a.nan() => u32::from(!a.signalling()),
        _ if a.negative() => 5 - rank,
        _ => 6 + rank,
    };
    (classes >> class) & 1 != 0
}
