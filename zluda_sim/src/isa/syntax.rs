//! The text of one instruction, as LLVM prints it.

use crate::{
    machine::{FIRST_ACCUMULATOR, Sreg},
    memory::{PRIVATE_APERTURE, SHARED_APERTURE},
};

#[derive(Debug, PartialEq)]
pub struct Instruction<'a> {
    pub mnemonic: &'a str,
    pub operands: Vec<&'a str>,
    /// Each is `name` or `name:value`.
    pub modifiers: Vec<&'a str>,
}

impl<'a> Instruction<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut depth = 0;
        let mut words = text
            .split(|character| {
                depth += i32::from(matches!(character, '(' | '['));
                depth -= i32::from(matches!(character, ')' | ']'));
                depth == 0 && matches!(character, ' ' | '\t')
            })
            .filter(|word| !word.is_empty());
        let mnemonic = words.next().unwrap_or_default();
        let mut operands = Vec::new();
        for word in words.by_ref() {
            operands.push(word.trim_end_matches(','));
            if !word.ends_with(',') {
                break;
            }
        }
        Self {
            mnemonic,
            operands,
            modifiers: words.collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub place: Place,
    pub negate: bool,
    pub absolute: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Vector {
        number: u16,
        count: u16,
        high: bool,
    },
    Scalar {
        register: Sreg,
        count: u16,
    },
    Null,
    Off,
    /// A constant that the operand field itself encodes, at its full width.
    Integer(i64),
    Float(f64),
    /// Up to 32 bits that follow the instruction; the operand's type says how they widen.
    Literal(i64),
}

impl Operand {
    pub fn vector(number: u16) -> Self {
        Self::plain(Place::Vector {
            number,
            count: 1,
            high: false,
        })
    }

    pub fn plain(place: Place) -> Self {
        Self {
            place,
            negate: false,
            absolute: false,
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let negated = call(text, "neg").or_else(|| {
            text.strip_prefix('-')
                .filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
        });
        let text = negated.unwrap_or(text);
        let barred = text
            .strip_prefix('|')
            .and_then(|rest| rest.strip_suffix('|'));
        Some(Self {
            place: Place::parse(barred.unwrap_or(text))?,
            negate: negated.is_some(),
            absolute: barred.is_some(),
        })
    }
}

impl Place {
    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Integer(value) | Self::Literal(value) => Some(value),
            _ => None,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let scalar = |register, count| Some(Self::Scalar { register, count });
        match text {
            "null" => Some(Self::Null),
            "off" => Some(Self::Off),
            "m0" => scalar(Sreg::M0, 1),
            "vcc" => scalar(Sreg::VCC, 2),
            "vcc_lo" => scalar(Sreg::VCC, 1),
            "vcc_hi" => scalar(Sreg::VCC.plus(1), 1),
            "exec" => scalar(Sreg::EXEC, 2),
            "exec_lo" => scalar(Sreg::EXEC, 1),
            "exec_hi" => scalar(Sreg::EXEC.plus(1), 1),
            "flat_scratch" => scalar(Sreg::FLAT_SCRATCH, 2),
            "flat_scratch_lo" => scalar(Sreg::FLAT_SCRATCH, 1),
            "flat_scratch_hi" => scalar(Sreg::FLAT_SCRATCH.plus(1), 1),
            "src_shared_base" => Some(Self::Integer(SHARED_APERTURE as i64)),
            "src_private_base" => Some(Self::Integer(PRIVATE_APERTURE as i64)),
            // LLVM prints 1/(2π) with too few digits to read it back.
            _ if text.starts_with("0.15915494") => {
                Some(Self::Float(f64::from_bits(0x3fc4_5f30_6dc9_c882)))
            }
            _ => Self::register(text).or_else(|| Self::constant(text)),
        }
    }

    fn register(text: &str) -> Option<Self> {
        if let Some(rest) = text.strip_prefix(['v', 'a']) {
            let first = if text.starts_with('a') {
                FIRST_ACCUMULATOR
            } else {
                0
            };
            let (number, count) = range(rest.trim_end_matches(".l").trim_end_matches(".h"))?;
            return Some(Self::Vector {
                number: first + u16::from(number),
                count,
                high: rest.ends_with(".h"),
            });
        }
        let (base, rest) = match text.strip_prefix("ttmp") {
            Some(rest) => (Sreg::TTMP0, rest),
            None => (Sreg(0), text.strip_prefix('s')?),
        };
        let (number, count) = range(rest)?;
        Some(Self::Scalar {
            register: base.plus(number),
            count,
        })
    }

    fn constant(text: &str) -> Option<Self> {
        // LLVM marks a literal that could have been encoded in the operand field.
        if let Some(literal) = call(text, "lit") {
            return integer(literal).map(Self::Literal);
        }
        match integer(text) {
            Some(value) if text.contains("0x") => Some(Self::Literal(value)),
            Some(value) => Some(Self::Integer(value)),
            None => text.parse().ok().map(Self::Float),
        }
    }
}

/// `5` or `[4:7]`, as the first number and the count.
fn range(text: &str) -> Option<(u8, u16)> {
    let (first, last) = text
        .trim_matches(['[', ']'])
        .split_once(':')
        .unwrap_or((text, text));
    let (first, last): (u8, u8) = (first.parse().ok()?, last.parse().ok()?);
    Some((first, u16::from(last.checked_sub(first)?) + 1))
}

pub fn integer(text: &str) -> Option<i64> {
    let digits = text.trim_start_matches('-');
    let magnitude = match digits.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok()? as i64,
        None => digits.parse().ok()?,
    };
    Some(if text.starts_with('-') {
        magnitude.wrapping_neg()
    } else {
        magnitude
    })
}

/// What stands in the parentheses of `name(…)`.
pub fn call<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.strip_prefix(name)?
        .strip_prefix('(')?
        .strip_suffix(')')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_end_at_the_last_comma() {
        let instruction = Instruction::parse("s_x hwreg(A, 0, 2), v[1:2] op_sel:[0,1] clamp");
        assert_eq!(instruction.operands, ["hwreg(A, 0, 2)", "v[1:2]"]);
        assert_eq!(instruction.modifiers, ["op_sel:[0,1]", "clamp"]);
    }

    #[test]
    fn a_minus_is_a_sign_before_digits_and_a_modifier_elsewhere() {
        let parse = |text| Operand::parse(text).map(|o| (o.place, o.negate, o.absolute));
        let v3_high = Place::Vector {
            number: 3,
            count: 1,
            high: true,
        };
        assert_eq!(parse("-4"), Some((Place::Integer(-4), false, false)));
        assert_eq!(parse("neg(4)"), Some((Place::Integer(4), true, false)));
        assert_eq!(parse("-|v3.h|"), Some((v3_high, true, true)));
        assert_eq!(parse("src_pops_exiting_wave_id"), None);
    }
}
