//! Floating-point arithmetic whose results the manual defines to the bit.

use crate::Format::{Bf16, F16, F32, F64};
use crate::*;

const FTZ: &[&str] = &["", ".ftz"];
const SAT: &[&str] = &["", ".sat"];
const ROUNDED: &[&str] = &[".rn", ".rz", ".rm", ".rp"];
const MAYBE_ROUNDED: &[&str] = &["", ".rn", ".rz", ".rm", ".rp"];

/// What the modifiers in an instruction's name do to its inputs and its result.
#[derive(Clone, Copy)]
pub struct Modifiers {
    pub round: Round,
    pub ftz: bool,
    pub sat: bool,
    pub relu: bool,
}

impl Modifiers {
    pub fn of(name: &str) -> Self {
        let named = |(mode, _): &(&str, Round)| has(name, mode) || has(name, &format!("{mode}i"));
        Self {
            round: ROUNDINGS.into_iter().find(named).unwrap_or(ROUNDINGS[0]).1,
            ftz: has(name, "ftz"),
            sat: has(name, "sat"),
            relu: has(name, "relu"),
        }
    }

    pub fn flush(self, format: Format, a: u64) -> u64 {
        if self.ftz { format.flush(a) } else { a }
    }

    pub fn result(self, format: Format, rounded: u64) -> Expected {
        let d = self.flush(format, rounded);
        let (is_nan, is_negative) = (format.is_nan(d), d & format.sign() != 0);
        match () {
            _ if self.relu && is_nan => format.canonical_nan().into(),
            _ if (self.sat || self.relu) && (is_nan || is_negative) => Expected::Bits(0),
            _ if self.sat => d.min(format.one()).into(),
            _ => Expected::float(format, d),
        }
    }
}

/// The instruction `name` on one number of `format`, or on each of a pair. `reference` is given
/// inputs that `.ftz` has flushed.
pub fn elementwise<const N: usize>(
    name: &str,
    (format, count): (Format, u32),
    reference: impl Fn(Modifiers, [u64; N]) -> Expected + 'static,
) -> Form {
    let (modifiers, bits) = (Modifiers::of(name), format.bits());
    let element = move |inputs: [u64; N], shift: u32| {
        reference(
            modifiers,
            inputs.map(|a| modifiers.flush(format, a >> shift & mask(bits))),
        )
    };
    let pair = Operand::Pair(format);
    match count {
        1 => Form::new(
            format!("{name}.{format}"),
            format,
            [format; N],
            move |inputs| element(inputs, 0),
        ),
        _ => Form::new(
            format!("{name}.{format}x2"),
            pair,
            [pair; N],
            move |inputs| Expected::halves(bits, |shift| element(inputs, shift)),
        ),
    }
}

/// Each spelling of each of `opcodes`, for one type.
fn arithmetic(opcodes: &[&str], modifiers: &[&[&str]], ty: (Format, u32)) -> Vec<Form> {
    let f = ty.0;
    let form = |name: String| {
        let form = match name.split('.').next().unwrap_or_default() {
            "neg" => elementwise(&name, ty, move |m, [a]| m.result(f, a ^ f.sign())),
            "abs" => elementwise(&name, ty, move |m, [a]| m.result(f, f.abs(a))),
            "rcp" => elementwise(&name, ty, move |m, [a]| {
                m.result(f, f.div(f.one(), a, m.round))
            }),
            "sqrt" => elementwise(&name, ty, move |m, [a]| m.result(f, f.sqrt(a, m.round))),
            "add" => elementwise(&name, ty, move |m, [a, b]| {
                m.result(f, f.add(a, b, m.round))
            }),
            "sub" => elementwise(&name, ty, move |m, [a, b]| {
                m.result(f, f.add(a, b ^ f.sign(), m.round))
            }),
            "mul" => elementwise(&name, ty, move |m, [a, b]| {
                m.result(f, f.mul(a, b, m.round))
            }),
            "div" => elementwise(&name, ty, move |m, [a, b]| {
                m.result(f, f.div(a, b, m.round))
            }),
            "fma" | "mad" => elementwise(&name, ty, move |m, [a, b, c]| {
                m.result(f, f.fma(a, b, c, m.round))
            }),
            _ => panic!("{name} has no reference"),
        };
        // The other directions are alike to an optimiser, but for the sign of a zero sum.
        let folds = !has(&name, "rz") && !has(&name, "rp") && form.inputs.len() > 1;
        if folds { form.with_identities() } else { form }
    };
    spellings(&[&[opcodes], modifiers].concat())
        .into_iter()
        .map(form)
        .collect()
}

fn since<const N: usize>(target: Target, forms: [Vec<Form>; N]) -> Vec<Form> {
    let forms = forms.into_iter().flatten();
    forms.map(|form| form.since(target)).collect()
}

const BASIC: &[&str] = &["add", "sub", "mul"];

pub fn single_precision() -> Vec<Form> {
    since(
        Target::Sm80,
        [
            arithmetic(BASIC, &[MAYBE_ROUNDED, FTZ, SAT], (F32, 1)),
            arithmetic(&["fma", "mad"], &[ROUNDED, FTZ, SAT], (F32, 1)),
        ],
    )
}

pub fn double_precision() -> Vec<Form> {
    since(
        Target::Sm80,
        [
            arithmetic(BASIC, &[MAYBE_ROUNDED], (F64, 1)),
            arithmetic(&["fma", "mad"], &[ROUNDED], (F64, 1)),
        ],
    )
}

pub fn quotients_and_roots() -> Vec<Form> {
    since(
        Target::Sm80,
        [
            arithmetic(&["div", "rcp", "sqrt"], &[ROUNDED, FTZ], (F32, 1)),
            arithmetic(&["div", "rcp", "sqrt"], &[ROUNDED], (F64, 1)),
        ],
    )
}

pub fn half_precision() -> Vec<Form> {
    let forms = |count| {
        [
            arithmetic(BASIC, &[&["", ".rn"], FTZ, SAT], (F16, count)),
            arithmetic(&["fma.rn"], &[FTZ, &["", ".sat", ".relu"]], (F16, count)),
            arithmetic(&["fma.rn"], &[&["", ".relu"]], (Bf16, count)),
        ]
    };
    [1, 2].into_iter().flat_map(forms).flatten().collect()
}

pub fn brain_float_sums_and_products() -> Vec<Form> {
    since(
        Target::Sm90,
        [1, 2].map(|count| arithmetic(BASIC, &[&["", ".rn"]], (Bf16, count))),
    )
}

pub fn pairs_of_singles() -> Vec<Form> {
    since(
        Target::Sm100,
        [
            arithmetic(BASIC, &[MAYBE_ROUNDED, FTZ], (F32, 2)),
            arithmetic(&["fma"], &[ROUNDED, FTZ], (F32, 2)),
        ],
    )
}

pub fn mixed_precision() -> Vec<Form> {
    let mut forms = Vec::new();
    for half in [F16, Bf16] {
        let wide = move |a| F32.nearest(half.value(a));
        for name in spellings(&[&["add", "sub"], MAYBE_ROUNDED, SAT]) {
            let (m, sign) = (
                Modifiers::of(&name),
                if has(&name, "sub") { F32.sign() } else { 0 },
            );
            forms.push(Form::new(
                format!("{name}.f32.{half}"),
                F32,
                [half, F32],
                move |[a, c]| m.result(F32, F32.add(wide(a), c ^ sign, m.round)),
            ));
        }
        for name in spellings(&[&["fma"], ROUNDED, SAT]) {
            let m = Modifiers::of(&name);
            forms.push(Form::new(
                format!("{name}.f32.{half}"),
                F32,
                [half, half, F32],
                move |[a, b, c]| m.result(F32, F32.fma(wide(a), wide(b), c, m.round)),
            ));
        }
    }
    forms
        .into_iter()
        .map(|form| form.since(Target::Sm100))
        .collect()
}

/// The types of `abs`, `neg`, `min` and `max`, each with its spellings of `.ftz`.
const SIGNED_TYPES: [((Format, u32), &[&str]); 6] = [
    ((F32, 1), FTZ),
    ((F64, 1), &[""]),
    ((F16, 1), FTZ),
    ((F16, 2), FTZ),
    ((Bf16, 1), &[""]),
    ((Bf16, 2), &[""]),
];

pub fn sign_changes() -> Vec<Form> {
    let forms = |(ty, ftz)| arithmetic(&["abs", "neg"], &[ftz], ty);
    SIGNED_TYPES.into_iter().flat_map(forms).collect()
}

pub fn signs() -> Vec<Form> {
    let copy = |f: Format| {
        Form::new(format!("copysign.{f}"), f, [f; 2], move |[a, b]| {
            a & f.sign() | f.abs(b)
        })
    };
    since(Target::Sm80, [sign_changes(), vec![copy(F32), copy(F64)]])
}

/// `min` or `max` of `N` inputs.
fn extreme<const N: usize>(name: &str, ty: (Format, u32)) -> Form {
    let f = ty.0;
    let [min, keeps_nan, abs, xorsign] =
        ["min", "NaN", "abs", "xorsign"].map(|part| has(name, part));
    let form = elementwise(name, ty, move |_, inputs: [u64; N]| {
        if keeps_nan && inputs.iter().any(|a| f.is_nan(*a)) {
            return f.canonical_nan().into();
        }
        let numbers = inputs.into_iter().filter(|a| !f.is_nan(*a));
        let numbers = numbers.map(|a| if abs { f.abs(a) } else { a });
        let order = |a: &u64, b: &u64| f.value(*a).total_cmp(&f.value(*b));
        let found = if min {
            numbers.min_by(order)
        } else {
            numbers.max_by(order)
        };
        let sign = if xorsign {
            (inputs[0] ^ inputs[1]) & f.sign()
        } else {
            0
        };
        found.map_or(Expected::AnyNan(f), |d| (d | sign).into())
    });
    form.with_identities()
}

fn extremes_of_two(target: Target, suffix: &str) -> Vec<Form> {
    let forms = SIGNED_TYPES.map(|(ty, ftz)| {
        let names = match (ty.0, suffix) {
            (F64, "") => spellings(&[&["min", "max"]]),
            (F64, _) => Vec::new(),
            _ => spellings(&[&["min", "max"], ftz, &["", ".NaN"], &[suffix]]),
        };
        names.iter().map(|name| extreme::<2>(name, ty)).collect()
    });
    since(target, forms)
}

pub fn extremes() -> Vec<Form> {
    extremes_of_two(Target::Sm80, "")
}

pub fn extremes_of_magnitudes() -> Vec<Form> {
    extremes_of_two(Target::Sm86, ".xorsign.abs")
}

pub fn extremes_of_three() -> Vec<Form> {
    let names = spellings(&[&["min", "max"], FTZ, &["", ".NaN"], &["", ".abs"]]);
    since(
        Target::Sm100,
        [names
            .iter()
            .map(|name| extreme::<3>(name, (F32, 1)))
            .collect()],
    )
}

/// Only where neither has a rounding modifier may a product and a sum be fused.
pub fn rounded_products_stay_apart() -> Vec<Form> {
    let form = |f: Format| {
        let text = format!("mul.rn.{f} $0, $1, $2; add.rn.{f} $0, $0, $3;");
        let nearest = Round::NearestTiesToEven;
        Form::sequence(text, [f], [f; 3], move |[a, b, c]| {
            [Expected::float(f, f.add(f.mul(a, b, nearest), c, nearest))]
        })
    };
    [F16, F32, F64].map(form).into()
}

/// LLVM joins these into three-input instructions, in which a signalling NaN would win.
pub fn nested_extremes() -> Vec<Form> {
    let mut forms = Vec::new();
    for f in [F16, Bf16, F32, F64] {
        for (inner, outer) in [
            ("min", "min"),
            ("min", "max"),
            ("max", "min"),
            ("max", "max"),
        ] {
            let pick = move |opcode: &str, pair: [u64; 2]| {
                let numbers = pair.into_iter().filter(|a| !f.is_nan(*a));
                let order = |a: &u64, b: &u64| f.value(*a).total_cmp(&f.value(*b));
                let found = if opcode == "min" {
                    numbers.min_by(order)
                } else {
                    numbers.max_by(order)
                };
                found.unwrap_or(pair[0])
            };
            let text = format!("{inner}.{f} $0, $1, $2; {outer}.{f} $0, $0, $3;");
            let form = Form::sequence(text, [f], [f; 3], move |[a, b, c]| {
                [Expected::float(f, pick(outer, [pick(inner, [a, b]), c]))]
            });
            forms.push(form.with_identities());
        }
    }
    forms
}

/// The manual lists none of these, but ptxas takes them and their meaning is plain.
pub fn unlisted_forms() -> Vec<Form> {
    since(
        Target::Sm90,
        [
            arithmetic(
                &["fma"],
                &[&[".rz", ".rm", ".rp"], &["", ".relu"]],
                (Bf16, 1),
            ),
            arithmetic(&["rcp"], &[ROUNDED, &[".ftz"]], (F64, 1)),
        ],
    )
}
