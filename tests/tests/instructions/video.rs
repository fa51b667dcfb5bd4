//! Video instructions. Their modifiers and selectors multiply into millions of forms, so each
//! opcode is tried with a seeded sample.

use zluda_reference::forms::compare::{RELATIONS, holds};

use crate::harness::Operand::{Amount, Bits, Packed};
use crate::harness::*;

const SAMPLES: usize = 24;
const ARITHMETIC: [&str; 5] = ["vadd", "vsub", "vabsdiff", "vmin", "vmax"];

/// A selector, with the size and the index of the part that it names.
type Part = (&'static str, u32, u32);
const WHOLE: Part = ("", 32, 0);
const PARTS: [Part; 9] = [
    WHOLE,
    WHOLE,
    WHOLE,
    (".b0", 8, 0),
    (".b1", 8, 1),
    (".b2", 8, 2),
    (".b3", 8, 3),
    (".h0", 16, 0),
    (".h1", 16, 1),
];

fn select(register: u64, ty: Int, (_, bits, index): Part) -> i128 {
    ty.with_bits(bits).element(register, index)
}

fn merge(register: u64, value: i128, bits: u32, index: u32) -> u64 {
    let shift = bits * index;
    register & !(mask(bits) << shift) | Int::unsigned(bits).wrap(value) << shift
}

/// An opcode with its types, and what it computes from two numbers.
#[derive(Clone, Copy)]
struct Primary {
    opcode: &'static str,
    /// Of the result and the two sources.
    types: [Int; 3],
    /// A relation, or a shift's mode.
    mode: &'static str,
    sat: bool,
}

impl Primary {
    fn sample(opcode: &'static str, random: &mut Random) -> Self {
        let [d, a, b] = [(); 3].map(|()| random.pick(&[U32, S32]));
        let (types, mode) = match opcode {
            "vset" => ([U32, a, b], random.pick(&RELATIONS)),
            "vshl" | "vshr" => ([d, a, U32], random.pick(&["clamp", "wrap"])),
            _ => ([d, a, b], ""),
        };
        let sat = opcode != "vset" && random.below(2) == 0;
        Self {
            opcode,
            types,
            mode,
            sat,
        }
    }

    fn modifiers(self) -> String {
        let ([d, a, b], mode) = (self.types, self.mode);
        let sat = if self.sat { ".sat" } else { "" };
        match (self.opcode, mode) {
            ("vset", _) => format!(".{a}.{b}.{mode}"),
            (_, "") => format!(".{d}.{a}.{b}{sat}"),
            _ => format!(".{d}.{a}.{b}{sat}.{mode}"),
        }
    }

    fn apply(self, a: i128, b: i128, bits: u32) -> i128 {
        let amount = if self.mode == "clamp" {
            b.min(32)
        } else {
            b & 31
        };
        let exact = match self.opcode {
            "vadd" => a + b,
            "vsub" => a - b,
            "vabsdiff" => (a - b).abs(),
            "vmin" => a.min(b),
            "vmax" => a.max(b),
            "vavrg" => ((a + b) as f64 / 2.0).round() as i128,
            "vshl" => Int::signed(34).value((a << amount) as u64),
            "vshr" => a >> amount,
            _ => holds(self.mode, Some(a.cmp(&b))).into(),
        };
        if self.sat {
            self.types[0].with_bits(bits).clamp(exact)
        } else {
            exact
        }
    }
}

fn sample(opcodes: &[&'static str], form: impl Fn(&'static str, &mut Random) -> Form) -> Vec<Form> {
    let mut random = Random::named("video");
    let opcodes = opcodes.iter().flat_map(|opcode| [*opcode; SAMPLES]);
    opcodes.map(|opcode| form(opcode, &mut random)).collect()
}

fn scalar(opcode: &'static str, random: &mut Random) -> Form {
    let primary = Primary::sample(opcode, random);
    let [d_type, a_type, b_type] = primary.types;
    let second = random.pick(&["", "", "", ".add", ".min", ".max"]);
    let [a_part, b_part] = [(); 2].map(|()| random.pick(&PARTS));
    let d_part = if second.is_empty() {
        random.pick(&PARTS)
    } else {
        WHOLE
    };
    let third = if second.is_empty() && d_part == WHOLE {
        ""
    } else {
        ", $3"
    };
    let (modifiers, [d, a, b]) = (primary.modifiers(), [d_part.0, a_part.0, b_part.0]);
    let text = format!("{opcode}{modifiers}{second} $0{d}, $1{a}, $2{b}{third};");
    let b = if opcode.starts_with("vsh") && b_part.2 == 0 {
        Amount
    } else {
        Bits(32)
    };

    let form = Form::sequence(text, [U32], [Bits(32), b, Bits(32)], move |[a, b, c]| {
        let value = primary.apply(
            select(a, a_type, a_part),
            select(b, b_type, b_part),
            d_part.1,
        );
        [match second {
            ".add" => U32.wrap(value + d_type.value(c)).into(),
            "" => merge(c, value, d_part.1, d_part.2).into(),
            // The manual passes the 34-bit result on as one of 33 bits.
            _ if Int::signed(33).clamp(value) != value => Expected::Unspecified,
            ".min" => U32.wrap(value.min(d_type.value(c))).into(),
            _ => U32.wrap(value.max(d_type.value(c))).into(),
        }]
    });
    form.without_literals()
}

#[test]
fn scalars() {
    check_briefly(sample(
        &[&ARITHMETIC[..], &["vshl", "vshr", "vset"]].concat(),
        scalar,
    ));
}

fn multiply_add(opcode: &'static str, random: &mut Random) -> Form {
    let primary = Primary::sample(opcode, random);
    let [_, a_type, b_type] = primary.types;
    let (scale, shift) = random.pick(&[("", 0), (".shr7", 7), (".shr15", 15)]);
    let [po, minus_a, minus_b, minus_c] = random.pick(&[
        ["", "", "", ""],
        [".po", "", "", ""],
        ["", "-", "", ""],
        ["", "", "-", ""],
        ["", "-", "-", ""],
        ["", "", "", "-"],
    ]);
    let [a_part, b_part] = [(); 2].map(|()| random.pick(&[&PARTS[..], &[WHOLE; 9]].concat()));
    let (modifiers, a, b) = (primary.modifiers(), a_part.0, b_part.0);
    let text =
        format!("vmad{modifiers}{po}{scale} $0, {minus_a}$1{a}, {minus_b}$2{b}, {minus_c}$3;");

    let form = Form::sequence(text, [U32], [U32; 3], move |[a, b, c]| {
        let product = select(a, a_type, a_part) * select(b, b_type, b_part);
        let signed = a_type.signed || b_type.signed || minus_a != minus_b || minus_c == "-";
        let ty = if signed { S32 } else { U32 };
        let sum = match () {
            _ if minus_a != minus_b => ty.value(c) - product,
            _ if minus_c == "-" => product + ty.value(!c) + 1,
            _ => product + ty.value(c) + i128::from(po == ".po"),
        };
        [if primary.sat {
            ty.saturate(sum >> shift)
        } else {
            ty.wrap(sum >> shift)
        }]
    });
    form.without_literals()
}

#[test]
fn products() {
    check(sample(&["vmad"; 3], multiply_add));
}

fn simd(opcode: &'static str, lanes: u32, random: &mut Random) -> Form {
    let primary = Primary::sample(opcode, random);
    let (bits, letter) = if lanes == 2 { (16, ".h") } else { (8, ".b") };
    let add = random.pick(&["", if primary.sat { "" } else { ".add" }]);
    let mut lists = [0..lanes, 0..lanes, lanes..2 * lanes].map(Vec::from_iter);
    let mut selectors = [const { String::new() }; 3];
    for (position, list) in lists.iter_mut().enumerate() {
        if random.below(2) == 0 {
            let chosen = 1 + random.below(mask(lanes));
            match position {
                0 => list.retain(|lane| chosen >> lane & 1 == 1),
                _ => list.fill_with(|| random.below((2 * lanes).into()) as u32),
            }
            selectors[position] = list
                .iter()
                .rfold(letter.into(), |text, n| format!("{text}{n}"));
        }
    }
    let (modifiers, [d, a, b]) = (primary.modifiers(), selectors);
    let text = format!("{opcode}{lanes}{modifiers}{add} $0{d}, $1{a}, $2{b}, $3;");

    let form = Form::sequence(text, [U32], [Packed(bits); 3], move |[a, b, c]| {
        [lists[0].iter().fold(c, |d, &lane| {
            let input = |side: usize| {
                let ty = primary.types[side].with_bits(bits);
                ty.element(b << 32 | a, lists[side][lane as usize])
            };
            let value = primary.apply(input(1), input(2), bits);
            match add {
                "" => merge(d, value, bits, lane),
                _ => U32.wrap(i128::from(d) + value),
            }
        })]
    });
    form.without_literals()
}

fn check_simd(lanes: u32) {
    let opcodes = [&ARITHMETIC[..], &["vavrg", "vset"]].concat();
    check_briefly(sample(&opcodes, |opcode, random| {
        simd(opcode, lanes, random)
    }));
}

#[test]
fn pairs() {
    check_simd(2);
}

#[test]
fn quads() {
    check_simd(4);
}
