//! `cvt` to and from the formats of machine learning.

use zluda_reference::forms::float::Modifiers;

use crate::harness::Format::{Bf16, F16, F32};
use crate::harness::Operand::{Bits, Pair};
use crate::harness::*;

const RELU: &[&str] = &["", ".relu"];
const SATFINITE: &[&str] = &["", ".satfinite"];

#[test]
fn halves() {
    let mut forms = Vec::new();
    for name in spellings(&[&["cvt.rn", "cvt.rz"], RELU, SATFINITE]) {
        let (m, finite) = (Modifiers::of(&name), has(&name, "satfinite"));
        for to in [F16, Bf16] {
            let largest = if finite {
                to.value(to.infinity() - 1)
            } else {
                f64::INFINITY
            };
            let one =
                move |a| m.result(to, to.round(F32.value(a).clamp(-largest, largest), m.round));
            forms.push(Form::new(
                format!("{name}.{to}.f32"),
                to,
                [F32],
                move |[a]| one(a),
            ));
            forms.push(Form::new(
                format!("{name}.{to}x2.f32"),
                Pair(to),
                [F32; 2],
                move |[a, b]| Expected::halves(16, |shift| one(if shift == 0 { b } else { a })),
            ));
        }
    }
    check(forms);
}

/// The manual leaves the layout open. Programs take it for an f32 with 10 bits of fraction.
#[test]
fn tensor_floats() {
    let form = |name: &String| {
        let [away, nearest, relu, finite] =
            ["rna", "rn", "relu", "satfinite"].map(|part| has(name, part));
        let form = Form::new(format!("{name}.tf32.f32"), F32, [F32], move |[a]| {
            let x = F32.value(a);
            let exponent = (F32.abs(a) >> 23).max(1) as i32 - 127;
            let unit = 2_f64.powi(exponent - 10);
            let rounded = unit
                * match (away, nearest) {
                    (true, _) => (x / unit).round(),
                    (_, true) => (x / unit).round_ties_even(),
                    _ => (x / unit).trunc(),
                };
            let largest = if finite {
                2047.0 * 2_f64.powi(117)
            } else {
                f64::INFINITY
            };
            match relu && x.is_sign_negative() && !x.is_nan() {
                true => Expected::Bits(0),
                false => Expected::float(F32, F32.nearest(rounded.clamp(-largest, largest))),
            }
        });
        form.since(if away { Target::Sm80 } else { Target::Sm100 })
    };
    let names = spellings(&[
        &["cvt.rna", "cvt.rn", "cvt.rz", "cvt.rn.relu", "cvt.rz.relu"],
        SATFINITE,
    ]);
    check(names.iter().map(form).collect());
}

/// A format of a few bits, as the list of its finite magnitudes.
#[derive(Clone)]
struct Small {
    name: String,
    sign: u64,
    values: Vec<f64>,
    /// The bits that a number takes up in a pair.
    slot: u32,
    nans: Vec<u64>,
}

impl Small {
    fn all() -> [Self; 5] {
        [
            Self::new(4, 3, 448.0, &[0x7f]),
            Self::new(5, 2, 57344.0, &[0x7d, 0x7e, 0x7f]),
            Self::new(2, 3, 7.5, &[]),
            Self::new(3, 2, 28.0, &[]),
            Self::new(2, 1, 6.0, &[]),
        ]
    }

    fn new(exponent_bits: u32, fraction_bits: u32, largest: f64, nans: &[u64]) -> Self {
        let (bias, steps) = ((1 << (exponent_bits - 1)) - 1, 1 << fraction_bits);
        let value = |code: i32| {
            let (exponent, fraction) = (code / steps, f64::from(code % steps) / f64::from(steps));
            match exponent {
                0 => fraction * 2_f64.powi(1 - bias),
                _ => (1.0 + fraction) * 2_f64.powi(exponent - bias),
            }
        };
        let bits = exponent_bits + fraction_bits;
        Self {
            name: format!("e{exponent_bits}m{fraction_bits}x2"),
            sign: 1 << bits,
            values: (0..).map(value).take_while(|x| *x <= largest).collect(),
            slot: (bits + 1).next_power_of_two(),
            nans: nans.into(),
        }
    }

    fn target(&self) -> Target {
        if self.nans.is_empty() {
            Target::Sm120a
        } else {
            Target::Sm89
        }
    }

    fn encode(&self, x: f64, relu: bool) -> Expected {
        let last = self.values.len() - 1;
        if x.is_nan() {
            let codes = self.nans.iter().flat_map(|nan| [*nan, nan | self.sign]);
            return codes
                .map(Expected::Bits)
                .reduce(Expected::or)
                .unwrap_or((last as u64).into());
        }
        let magnitude = x.abs().min(self.values[last]);
        let above = self.values.partition_point(|value| *value < magnitude);
        let badness = |code: &usize| ((self.values[*code] - magnitude).abs().to_bits(), code % 2);
        let code = (above.saturating_sub(1)..=above)
            .min_by_key(badness)
            .unwrap() as u64;
        match (x.is_sign_negative(), relu) {
            (true, true) => 0.into(),
            (true, false) => (code | self.sign).into(),
            _ => code.into(),
        }
    }

    fn decode(&self, code: u64) -> f64 {
        let magnitude = code % self.sign;
        let value = match self.values.get(magnitude as usize) {
            Some(value) => *value,
            None if self.nans.contains(&magnitude) => f64::NAN,
            None => f64::INFINITY,
        };
        if code < self.sign { value } else { -value }
    }
}

#[test]
fn to_small_formats() {
    let mut forms = Vec::new();
    for (to, relu) in Small::all()
        .into_iter()
        .flat_map(|to| [(to.clone(), ""), (to, ".relu")])
    {
        let (name, pair, target) = (
            format!("cvt.rn.satfinite{relu}.{}", to.name),
            Bits(2 * to.slot),
            to.target(),
        );
        let both = move |high: f64, low: f64| {
            Expected::halves(to.slot, |shift| {
                to.encode(if shift == 0 { low } else { high }, !relu.is_empty())
            })
        };
        for from in [F16, Bf16] {
            let both = both.clone();
            let reference = move |[a]: [u64; 1]| both(from.value(a >> 16), from.value(a & 0xffff));
            let target = if from == F16 { target } else { Target::Sm120a };
            forms.push(
                Form::new(format!("{name}.{from}x2"), pair, [Pair(from)], reference).since(target),
            );
        }
        let reference = move |[a, b]: [u64; 2]| both(F32.value(a), F32.value(b));
        forms.push(Form::new(format!("{name}.f32"), pair, [F32; 2], reference).since(target));
    }
    check(forms);
}

fn decodings() -> Vec<Form> {
    let scale = |code| {
        if code == 255 {
            f64::NAN
        } else {
            2_f64.powi(code as i32 - 127)
        }
    };
    let scales = Form::new(
        "cvt.rn.bf16x2.ue8m0x2",
        Pair(Bf16),
        [Bits(16)],
        move |[a]| {
            Expected::halves(16, |shift| {
                Expected::float(Bf16, Bf16.nearest(scale(a >> (shift / 2) & 0xff)))
            })
        },
    );
    let mut forms = vec![scales.since(Target::Sm120a)];
    for (from, relu) in Small::all()
        .into_iter()
        .flat_map(|from| [(from.clone(), ""), (from, ".relu")])
    {
        let (name, target) = (format!("cvt.rn{relu}.f16x2.{}", from.name), from.target());
        let m = Modifiers::of(&name);
        let form = Form::new(name, Pair(F16), [Bits(2 * from.slot)], move |[a]| {
            Expected::halves(16, |shift| {
                match a >> (shift / 16 * from.slot) & mask(from.slot) {
                    code if code >= 2 * from.sign => Expected::Unspecified,
                    code => m.result(F16, F16.nearest(from.decode(code))),
                }
            })
        });
        forms.push(form.since(target));
    }
    forms.into_iter().map(Form::without_literals).collect()
}

#[test]
fn from_small_formats() {
    check(decodings());
}

#[test]
#[ignore = "tries every 16-bit input"]
fn sweep_small_formats() {
    sweep(decodings());
}

#[test]
fn to_scales() {
    let mut forms = Vec::new();
    for name in spellings(&[&["cvt.rz", "cvt.rp"], SATFINITE, &[".ue8m0x2"]]) {
        let (up, finite) = (has(&name, "rp"), has(&name, "satfinite"));
        let code = move |x: f64| -> u64 {
            let scale = |code: &u64| 2_f64.powi(*code as i32 - 127);
            let found = match up {
                _ if x.is_nan() => return 255,
                true => (0..255).find(|code| scale(code) >= x.abs()),
                false if x.is_infinite() => None,
                false => (0..255).rfind(|code| scale(code) <= x.abs()).or(Some(0)),
            };
            found.unwrap_or(if finite { 254 } else { 255 })
        };
        forms.push(Form::new(
            format!("{name}.f32"),
            Bits(16),
            [F32; 2],
            move |[a, b]| code(F32.value(a)) << 8 | code(F32.value(b)),
        ));
        forms.push(Form::new(
            format!("{name}.bf16x2"),
            Bits(16),
            [Pair(Bf16)],
            move |[a]| code(Bf16.value(a >> 16)) << 8 | code(Bf16.value(a & 0xffff)),
        ));
    }
    check(
        forms
            .into_iter()
            .map(|form| form.since(Target::Sm120a))
            .collect(),
    );
}

#[test]
fn packed_integers() {
    let form = |to: Int| {
        let pack = move |a, b| to.saturate(S32.value(a)) << to.bits | to.saturate(S32.value(b));
        match to.bits {
            16 => Form::new(
                format!("cvt.pack.sat.{to}.s32"),
                U32,
                [S32; 2],
                move |[a, b]| pack(a, b),
            ),
            _ => Form::new(
                format!("cvt.pack.sat.{to}.s32.b32"),
                U32,
                [S32; 3],
                move |[a, b, c]| c << (2 * to.bits) & mask(32) | pack(a, b),
            ),
        }
    };
    let types = [2, 4, 8, 16]
        .into_iter()
        .flat_map(|bits| [Int::unsigned(bits), Int::signed(bits)]);
    check(types.map(form).collect());
}
