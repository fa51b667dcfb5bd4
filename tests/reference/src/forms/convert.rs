//! `cvt` between the integer types and the four floating-point formats.

use super::float::Modifiers;
use crate::Format::{Bf16, F16, F32, F64};
use crate::*;

const ALL_INTS: [Int; 8] = [U8, U16, U32, U64, S8, S16, S32, S64];
const FORMATS: [Format; 4] = [F16, Bf16, F32, F64];
const ROUNDED: &[&str] = &[".rn", ".rz", ".rm", ".rp"];
const INTEGRAL: &[&str] = &[".rni", ".rzi", ".rmi", ".rpi"];

fn optional(modifier: &'static str, allowed: bool) -> Vec<&'static str> {
    if allowed {
        vec!["", modifier]
    } else {
        vec![""]
    }
}

fn first_target(formats: &[Format]) -> Target {
    if formats.contains(&Bf16) {
        Target::Sm90
    } else {
        Target::Sm80
    }
}

fn integral(value: f64, round: Round) -> f64 {
    match round {
        Round::TowardZero => value.trunc(),
        Round::TowardNegative => value.floor(),
        Round::TowardPositive => value.ceil(),
        _ => value.round_ties_even(),
    }
}

/// In `cvt`, `.ftz` applies only to the side that is `.f32`.
fn for_side(modifiers: Modifiers, format: Format) -> Modifiers {
    let ftz = modifiers.ftz && format == F32;
    Modifiers { ftz, ..modifiers }
}

/// `register` gives the width of the register that holds a value of each type.
fn integer_to_integer(register: fn(Int) -> u32) -> Vec<Form> {
    let mut forms = Vec::new();
    for (to, from) in ALL_INTS
        .into_iter()
        .flat_map(|to| ALL_INTS.map(|from| (to, from)))
    {
        let [output, input] = [to, from].map(|int| int.with_bits(register(int)));
        for sat in optional(".sat", from.min() < to.min() || from.max() > to.max()) {
            forms.push(Form::new(
                format!("cvt{sat}.{to}.{from}"),
                output,
                [input],
                move |[a]| {
                    let value = from.value(a);
                    let value = if sat.is_empty() {
                        value
                    } else {
                        to.clamp(value)
                    };
                    output.wrap(to.value(to.wrap(value)))
                },
            ));
        }
    }
    forms
}

fn integer_to_float(to: Format) -> Vec<Form> {
    let mut forms = Vec::new();
    for name in spellings(&[
        &["cvt"],
        ROUNDED,
        &optional(".ftz", to == F32),
        &optional(".sat", to != Bf16),
    ]) {
        let m = Modifiers::of(&name);
        forms.extend(ALL_INTS.map(|from| {
            let reference =
                move |[a]: [u64; 1]| m.result(to, to.round_integer(from.value(a), m.round));
            Form::new(format!("{name}.{to}.{from}"), to, [from], reference)
                .since(first_target(&[to]))
        }));
    }
    forms
}

fn float_to_integer(from: Format) -> Vec<Form> {
    let mut forms = Vec::new();
    for name in spellings(&[
        &["cvt"],
        INTEGRAL,
        &optional(".ftz", from == F32),
        &optional(".sat", from != Bf16),
    ]) {
        let m = Modifiers::of(&name);
        forms.extend(ALL_INTS.map(|to| {
            let reference = move |[a]: [u64; 1]| match from.value(m.flush(from, a)) {
                x if x.is_nan() && (from == F64 || to.bits == 64) => 1 << (to.bits - 1),
                x if x.is_nan() => 0,
                x => to.saturate(integral(x, m.round) as i128),
            };
            Form::new(format!("{name}.{to}.{from}"), to, [from], reference)
                .since(first_target(&[from]))
        }));
    }
    forms
}

fn float_to_float(to: Format, from: Format) -> Vec<Form> {
    let roundings = match to.bits().cmp(&from.bits()) {
        _ if to == from => [&[""], INTEGRAL].concat(),
        std::cmp::Ordering::Greater => vec![""],
        _ => ROUNDED.into(),
    };
    let ftz = optional(".ftz", to == F32 || from == F32);
    let sat = optional(".sat", to != Bf16 && from != Bf16);
    let form = |name: &String| {
        let m = Modifiers::of(name);
        let form = Form::new(format!("{name}.{to}.{from}"), to, [from], {
            let rounds_to_integer = INTEGRAL.iter().any(|mode| name.contains(mode));
            move |[a]| {
                let x = from.value(for_side(m, from).flush(from, a));
                let x = if rounds_to_integer {
                    integral(x, m.round)
                } else {
                    x
                };
                for_side(m, to).result(to, to.round(x, m.round))
            }
        });
        form.since(first_target(&[to, from]))
    };
    spellings(&[&["cvt"], &roundings, &ftz, &sat])
        .iter()
        .map(form)
        .collect()
}

fn between_floats() -> Vec<Form> {
    let from_all = |to| {
        FORMATS
            .into_iter()
            .flat_map(move |from| float_to_float(to, from))
    };
    FORMATS.into_iter().flat_map(from_all).collect()
}

fn of_target(target: Target, mut forms: Vec<Form>) -> Vec<Form> {
    forms.retain(|form| form.target == target);
    forms
}

pub fn integers() -> Vec<Form> {
    integer_to_integer(|int| int.bits)
}

pub fn integers_in_wider_registers() -> Vec<Form> {
    integer_to_integer(|int| (4 * int.bits).min(64))
}

pub fn integers_to_floats() -> Vec<Form> {
    [F16, F32, F64]
        .into_iter()
        .flat_map(integer_to_float)
        .collect()
}

pub fn floats_to_integers() -> Vec<Form> {
    [F16, F32, F64]
        .into_iter()
        .flat_map(float_to_integer)
        .collect()
}

pub fn floats() -> Vec<Form> {
    of_target(Target::Sm80, between_floats())
}

pub fn brain_floats() -> Vec<Form> {
    of_target(Target::Sm90, between_floats())
}

pub fn brain_floats_and_integers() -> Vec<Form> {
    let both = [integer_to_float(Bf16), float_to_integer(Bf16)];
    both.into_iter().flatten().collect()
}
