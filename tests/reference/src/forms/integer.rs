//! Integer arithmetic.

use crate::*;

/// A form whose operands all have the type `int`, and whose result wraps.
fn wrapping<const N: usize>(
    name: &str,
    int: Int,
    exact: impl Fn([i128; N]) -> i128 + 'static,
) -> Form {
    let reference = move |inputs: [u64; N]| int.wrap(exact(inputs.map(|a| int.value(a))));
    Form::new(format!("{name}.{int}"), int, [int; N], reference)
}

/// The upper half of a product. That of two `.u64` values needs all the bits of `u128`.
pub fn high_product(int: Int, a: i128, b: i128) -> i128 {
    match int.signed {
        true => (a * b) >> int.bits,
        false => ((a as u128 * b as u128) >> int.bits) as i128,
    }
}

pub fn signs() -> Vec<Form> {
    let forms = |int| {
        [
            wrapping("abs", int, |[a]| a.abs()),
            wrapping("neg", int, |[a]| -a),
        ]
    };
    [S16, S32, S64].into_iter().flat_map(forms).collect()
}

pub fn sums_and_extremes() -> Vec<Form> {
    let mut forms = vec![
        wrapping("add.sat", S32, |[a, b]| S32.clamp(a + b)),
        wrapping("sub.sat", S32, |[a, b]| S32.clamp(a - b)),
    ];
    for int in INTS {
        forms.extend([
            wrapping("add", int, |[a, b]| a + b),
            wrapping("sub", int, |[a, b]| a - b),
            wrapping("min", int, |[a, b]| a.min(b)),
            wrapping("max", int, |[a, b]| a.max(b)),
            wrapping("sad", int, |[a, b, c]| c + (a - b).abs()),
        ]);
    }
    forms
}

pub fn pairs_and_relu() -> Vec<Form> {
    let pair = |name: &str, int: Int, exact: fn(i128, i128) -> i128| {
        let pair = Operand::Packed(16);
        Form::new(format!("{name}.{int}x2"), pair, [pair; 2], move |[a, b]| {
            let half = |i| int.wrap(exact(int.element(a, i), int.element(b, i)));
            half(1) << 16 | half(0)
        })
        .without_literals()
    };
    let mut forms = vec![
        wrapping("min.relu", S32, |[a, b]| a.min(b).max(0)),
        wrapping("max.relu", S32, |[a, b]| a.max(b).max(0)),
        pair("min.relu", S16, |a, b| a.min(b).max(0)),
        pair("max.relu", S16, |a, b| a.max(b).max(0)),
    ];
    for int in [U16, S16] {
        forms.push(pair("add", int, |a, b| a + b));
        forms.push(pair("min", int, i128::min));
        forms.push(pair("max", int, i128::max));
    }
    forms.into_iter().map(|f| f.since(Target::Sm90)).collect()
}

pub fn products() -> Vec<Form> {
    let saturated = |[a, b, c]: [i128; 3]| S32.clamp(high_product(S32, a, b) + c);
    let mut forms = vec![wrapping("mad.hi.sat", S32, saturated)];
    for int in INTS {
        forms.extend([
            wrapping("mul.lo", int, |[a, b]| a.wrapping_mul(b)),
            wrapping("mul.hi", int, move |[a, b]| high_product(int, a, b)),
            wrapping("mad.lo", int, |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
            wrapping("mad.hi", int, move |[a, b, c]| high_product(int, a, b) + c),
        ]);
    }
    for int in [U16, U32, S16, S32] {
        let wide = int.with_bits(2 * int.bits);
        let product = move |a, b| int.value(a) * int.value(b);
        let mul = move |[a, b]: [u64; 2]| wide.wrap(product(a, b));
        let mad = move |[a, b, c]: [u64; 3]| wide.wrap(product(a, b) + wide.value(c));
        forms.push(Form::new(format!("mul.wide.{int}"), wide, [int; 2], mul));
        forms.push(Form::new(
            format!("mad.wide.{int}"),
            wide,
            [int, int, wide],
            mad,
        ));
    }
    forms
}

pub fn products_of_24_bits() -> Vec<Form> {
    let product = |int: Int, a: i128, b: i128| {
        let short = int.with_bits(24);
        short.value(a as u64) * short.value(b as u64)
    };
    let saturated = move |[a, b, c]: [i128; 3]| S32.clamp((product(S32, a, b) >> 16) + c);
    let mut forms = vec![wrapping("mad24.hi.sat", S32, saturated)];
    for int in [U32, S32] {
        forms.extend([
            wrapping("mul24.lo", int, move |[a, b]| product(int, a, b)),
            wrapping("mul24.hi", int, move |[a, b]| product(int, a, b) >> 16),
            wrapping("mad24.lo", int, move |[a, b, c]| product(int, a, b) + c),
            wrapping("mad24.hi", int, move |[a, b, c]| {
                (product(int, a, b) >> 16) + c
            }),
        ]);
    }
    forms
}

/// The manual lets the machine choose how a negative quotient rounds. nvcc needs C's choice.
pub fn quotients() -> Vec<Form> {
    let form = |name: &str, int: Int, exact: fn(i128, i128) -> i128| {
        let reference = move |[a, b]: [u64; 2]| match int.value(b) {
            0 => Expected::Unspecified,
            b => int.wrap(exact(int.value(a), b)).into(),
        };
        let form = Form::new(format!("{name}.{int}"), int, [int; 2], reference);
        form.with_identities().without_literals()
    };
    let forms = |int| {
        [
            form("div", int, |a, b| a / b),
            form("rem", int, |a, b| a % b),
        ]
    };
    INTS.into_iter().flat_map(forms).collect()
}

pub fn dot_products() -> Vec<Form> {
    let mut forms = Vec::new();
    for (name, bits, first) in [("dp4a", 8, 0), ("dp2a.lo", 16, 0), ("dp2a.hi", 16, 2)] {
        for (x, y) in [(U32, U32), (U32, S32), (S32, U32), (S32, S32)] {
            let inputs = [Operand::Packed(bits), Operand::Packed(8), U32.into()];
            forms.push(Form::new(
                format!("{name}.{x}.{y}"),
                U32,
                inputs,
                move |[a, b, c]| {
                    let product =
                        |i| x.with_bits(bits).element(a, i) * y.with_bits(8).element(b, first + i);
                    U32.wrap((0..32 / bits).map(product).sum::<i128>() + i128::from(c))
                },
            ));
        }
    }
    forms
}
