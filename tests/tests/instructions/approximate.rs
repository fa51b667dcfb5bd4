//! Approximate instructions, against the manual's error bounds and its tables of special cases.
//!
//! The host's `f64` functions give the true values: their own error is far below any bound here.

use std::f64::consts::PI;

use zluda_reference::forms::float::{Modifiers, elementwise};

use crate::harness::Format::{Bf16, F16, F32, F64};
use crate::harness::*;

/// A bound on the error. The relative and absolute ones are powers of two.
#[derive(Clone, Copy)]
enum Bound {
    /// So many values to either side of the correctly rounded one.
    Ulps(u64),
    Relative(f64),
    Absolute(f64),
    /// A special case, which the manual gives exactly.
    Exact,
}

fn near(format: Format, modifiers: Modifiers, exact: f64, bound: Bound) -> Expected {
    let nearest = format.nearest(exact);
    let around = |error: f64| (exact - error, exact + error);
    let (low, high) = match bound {
        _ if !exact.is_finite() => return Expected::float(format, nearest),
        Bound::Exact => return modifiers.result(format, nearest),
        Bound::Absolute(power) => around(power.exp2()),
        Bound::Relative(power) => around(exact.abs() * power.exp2()),
        Bound::Ulps(count) => {
            let magnitude = format.abs(nearest);
            let ends = [
                magnitude.saturating_sub(count),
                (magnitude + count).min(format.infinity()),
            ];
            let [a, b] = ends.map(|end| format.value(end).copysign(exact));
            (a.min(b), a.max(b))
        }
    };
    // At the ends of the format's range, even the nearest value can miss a relative bound.
    let in_bound = Expected::Within(format, low..=high).or(nearest.into());
    let min_normal = format.value(format.min_normal());
    if !modifiers.ftz || low >= min_normal || high <= -min_normal {
        return in_bound;
    }
    let within = |low, high| Expected::Within(format, low..=high);
    let normal = within(low.max(min_normal), high).or(within(low, high.min(-min_normal)));
    match low < 0.0 && high > 0.0 {
        true => normal.or(within(0.0, 0.0)),
        false => normal.or((nearest & format.sign()).into()),
    }
}

/// Zeros and infinities are special cases of every function.
fn function(name: &str, ty: (Format, u32), exact: fn(f64) -> f64, bound: fn(f64) -> Bound) -> Form {
    elementwise(name, ty, move |modifiers, [a]| {
        let x = ty.0.value(a);
        let bound = if x == 0.0 || x.is_infinite() {
            Bound::Exact
        } else {
            bound(x)
        };
        near(ty.0, modifiers, exact(x), bound)
    })
}

fn singles(opcode: &str, exact: fn(f64) -> f64, bound: fn(f64) -> Bound) -> [Form; 2] {
    ["", ".ftz"].map(|ftz| function(&format!("{opcode}.approx{ftz}"), (F32, 1), exact, bound))
}

#[test]
fn reciprocals_and_roots() {
    let forms = [
        singles("rcp", f64::recip, |_| Bound::Ulps(1)),
        singles("sqrt", f64::sqrt, |_| Bound::Relative(-23.0)),
        singles("rsqrt", |x| x.sqrt().recip(), |_| Bound::Relative(-22.9)),
    ];
    check(forms.into_iter().flatten().collect());
}

#[test]
fn powers_and_logarithms() {
    let logarithm = |x| match 0.5 < x && x < 2.0 {
        true => Bound::Absolute(-22.0),
        false => Bound::Relative(-22.0),
    };
    let powers = || singles("ex2", f64::exp2, |_| Bound::Ulps(2));
    let forms = [
        singles("lg2", f64::log2, logarithm),
        powers(),
        powers().map(|form| between(form, -152.0, 129.0)),
    ];
    check(forms.into_iter().flatten().collect());
}

fn between(form: Form, low: f64, high: f64) -> Form {
    let inputs = vec![Operand::Between(F32, low, high)];
    Form { inputs, ..form }
}

#[test]
fn sines_and_cosines() {
    let bound = |x: f64| match x.abs() / PI {
        ..=2.0 => Bound::Absolute(-20.5),
        ..=100.0 => Bound::Absolute(-14.7),
        _ => Bound::Absolute(f64::INFINITY),
    };
    let all = || {
        singles("sin", f64::sin, bound)
            .into_iter()
            .chain(singles("cos", f64::cos, bound))
    };
    let mut forms: Vec<_> = all().collect();
    for limit in [2.0 * PI, 100.0 * PI] {
        forms.extend(all().map(|form| between(form, -limit, limit)));
    }
    check(forms);
}

#[test]
fn hyperbolic_tangent() {
    let bound = |x: f64| match (x as f32).is_subnormal() {
        true => Bound::Exact,
        false => Bound::Relative(-11.0),
    };
    let form = || function("tanh.approx", (F32, 1), f64::tanh, bound);
    check(vec![
        form(),
        between(form(), -0.5, 0.5),
        between(form(), -10.0, 10.0),
    ]);
}

fn halves(count: u32) -> Vec<Form> {
    vec![
        function("tanh.approx", (F16, count), f64::tanh, |_| {
            Bound::Absolute(-10.987)
        }),
        function("ex2.approx", (F16, count), f64::exp2, |_| {
            Bound::Relative(-9.9)
        }),
    ]
}

fn brain_floats(count: u32) -> Vec<Form> {
    let forms = [
        function("tanh.approx", (Bf16, count), f64::tanh, |_| {
            Bound::Absolute(-8.0)
        }),
        function("ex2.approx.ftz", (Bf16, count), f64::exp2, |_| {
            Bound::Relative(-7.0)
        }),
    ];
    forms.map(|form| form.since(Target::Sm90)).into()
}

#[test]
fn half_precision() {
    check([1, 2].into_iter().flat_map(halves).collect());
}

#[test]
fn brain_float() {
    check([1, 2].into_iter().flat_map(brain_floats).collect());
}

#[test]
#[ignore = "tries every 16-bit input"]
fn sweep_functions() {
    sweep(halves(1));
    sweep(brain_floats(1));
}

#[test]
fn quotients() {
    let form = |name: &String| {
        let full = has(name, "full");
        let form = elementwise(name, (F32, 1), move |modifiers, [a, b]| {
            let (x, y) = (F32.value(a), F32.value(b));
            let special = |x: f64| x == 0.0 || !x.is_finite();
            match y.abs().log2() {
                _ if !full && y.is_finite() && y.abs() > 126_f64.exp2() => {
                    near(F32, modifiers, x * 0_f64.copysign(y), Bound::Exact)
                }
                ..-126.0 if !full && y != 0.0 => Expected::Unspecified,
                _ if special(x) || special(y) => near(F32, modifiers, x / y, Bound::Exact),
                _ => near(F32, modifiers, x / y, Bound::Ulps(2)),
            }
        });
        form.with_identities()
    };
    check(
        spellings(&[&["div.approx", "div.full"], &["", ".ftz"]])
            .iter()
            .map(form)
            .collect(),
    );
}

/// The manual bounds none of these. The gross ones keep 20 bits of fraction, and may miss the last.
/// The CUDA Math API promises 1 ulp for `rsqrt`, and the host's two roundings can add as much.
#[test]
fn double_precision() {
    let gross = |name: &str, exact: fn(f64) -> f64| {
        Form::new(name, F64, [F64], move |[a]| {
            let upper = |a: u64| a & !mask(32);
            let d = F64.flush(exact(F64.value(F64.flush(upper(a)))).to_bits());
            match F64.value(d) {
                value if value.is_nan() => Expected::Bits(0x7fff_ffff_0000_0000),
                value if value == 0.0 || value.is_infinite() => d.into(),
                _ => Expected::Bits(upper(d))
                    .or(upper(d + (1 << 32)).into())
                    .or(upper(d - (1 << 32)).into()),
            }
        })
    };
    check(vec![
        gross("rcp.approx.ftz.f64", f64::recip),
        gross("rsqrt.approx.ftz.f64", |x| x.sqrt().recip()),
        function(
            "rsqrt.approx",
            (F64, 1),
            |x| x.sqrt().recip(),
            |_| Bound::Ulps(2),
        ),
    ]);
}
