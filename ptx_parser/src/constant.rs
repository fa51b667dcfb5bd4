//! The values of literals, and the arithmetic of constant expressions.
//!
//! The rules are those of section 4.5 of the PTX manual. Where its prose, its table and `ptxas`
//! disagree, `ptxas` decides.

use std::cmp::Ordering;

use crate::ast::Constant::{self, F32, F64, Signed, Unsigned};

pub(crate) const WARP_SIZE: Constant = Signed(32);

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum ConstantError {
    #[error("this number does not fit in 64 bits")]
    Overflow,
    #[error("division by zero in a constant expression")]
    DivisionByZero,
    #[error("expected an integer, found a floating-point value")]
    NotInteger,
    #[error("a constant expression cannot mix integer and floating-point values")]
    MixedTypes,
    #[error("a `0f` literal cannot be part of a constant expression")]
    SingleInExpression,
}

type Result<T = Constant> = std::result::Result<T, ConstantError>;

/// The value of a [`Token::Integer`](crate::lexer::Token::Integer).
#[inline]
pub(crate) fn integer_literal(text: &str) -> Result {
    let number = text.strip_suffix('U').unwrap_or(text);
    let value = match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&number[2..], 16),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&number[2..], 2),
        [b'0', _, ..] => u64::from_str_radix(number, 8),
        _ => number.parse(),
    };
    let value = value.map_err(|_| ConstantError::Overflow)?;
    Ok(match i64::try_from(value) {
        Ok(value) if number.len() == text.len() => Signed(value),
        _ => Unsigned(value),
    })
}

/// The value of a [`Token::Decimal`](crate::lexer::Token::Decimal).
pub(crate) fn decimal_literal(text: &str) -> Result {
    let value = text.parse().ok().filter(|value: &f64| value.is_finite());
    value.map(double).ok_or(ConstantError::Overflow)
}

/// The value of `0f` and eight hexadecimal digits.
pub(crate) fn f32_literal(text: &str) -> Result {
    let bits = u32::from_str_radix(&text[2..], 16);
    bits.map(F32).map_err(|_| ConstantError::Overflow)
}

/// The value of `0d` and sixteen hexadecimal digits.
pub(crate) fn f64_literal(text: &str) -> Result {
    let bits = u64::from_str_radix(&text[2..], 16);
    bits.map(F64).map_err(|_| ConstantError::Overflow)
}

#[derive(Clone, Copy)]
pub(crate) enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
    CastSigned,
    CastUnsigned,
}

impl Unary {
    pub fn apply(self, value: Constant) -> Result {
        Ok(match (self, value) {
            (Self::Plus, _) => value,
            (Self::Minus, Signed(value)) => Signed(value.wrapping_neg()),
            (Self::Minus, Unsigned(value)) => Unsigned(value.wrapping_neg()),
            (Self::Minus, F32(bits)) => F32((-f32::from_bits(bits)).to_bits()),
            (Self::Minus, F64(bits)) => double(-f64::from_bits(bits)),
            (Self::Not, _) => truth(integer(value)? == 0),
            (Self::Complement, _) => Unsigned(!integer(value)?),
            (Self::CastSigned, _) => Signed(integer(value)?.cast_signed()),
            (Self::CastUnsigned, _) => Unsigned(integer(value)?),
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    /// True if the function accepts the order of the operands. `None` is the order of a NaN.
    Compare(fn(Option<Ordering>) -> bool),
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
}

impl Binary {
    pub fn apply(self, left: Constant, right: Constant) -> Result {
        match (left, right) {
            (F32(_), _) | (_, F32(_)) => Err(ConstantError::SingleInExpression),
            (F64(a), F64(b)) => self.on_doubles(f64::from_bits(a), f64::from_bits(b)),
            (F64(_), _) | (_, F64(_)) => Err(ConstantError::MixedTypes),
            _ => self.on_integers(left, right),
        }
    }

    fn on_doubles(self, a: f64, b: f64) -> Result {
        Ok(match self {
            Self::Multiply => double(a * b),
            Self::Divide if b == 0.0 => return Err(ConstantError::DivisionByZero),
            Self::Divide => double(a / b),
            Self::Add => double(a + b),
            Self::Subtract => double(a - b),
            Self::Compare(holds) => truth(holds(a.partial_cmp(&b))),
            _ => return Err(ConstantError::NotInteger),
        })
    }

    fn on_integers(self, left: Constant, right: Constant) -> Result {
        let (a, b) = (integer(left)?, integer(right)?);
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        let left_signed = matches!(left, Signed(_));
        let both_signed = left_signed && matches!(right, Signed(_));
        let typed = |signed, bits: u64| match signed {
            true => Signed(bits.cast_signed()),
            false => Unsigned(bits),
        };
        let count = b % 64;
        Ok(match self {
            Self::Divide | Self::Remainder if b == 0 => return Err(ConstantError::DivisionByZero),
            Self::Divide if both_signed => Signed(signed_a.wrapping_div(signed_b)),
            Self::Divide => Unsigned(a / b),
            Self::Remainder => Unsigned(a % b),
            Self::Multiply => typed(both_signed, a.wrapping_mul(b)),
            Self::Add => typed(both_signed, a.wrapping_add(b)),
            Self::Subtract => typed(both_signed, a.wrapping_sub(b)),
            Self::ShiftLeft => typed(left_signed, a << count),
            Self::ShiftRight if left_signed => Signed(signed_a >> count),
            Self::ShiftRight => Unsigned(a >> count),
            Self::Compare(holds) if both_signed => truth(holds(signed_a.partial_cmp(&signed_b))),
            Self::Compare(holds) => truth(holds(a.partial_cmp(&b))),
            Self::And => typed(both_signed, a & b),
            Self::Xor => typed(both_signed, a ^ b),
            Self::Or => typed(both_signed, a | b),
            Self::LogicalAnd => truth(a != 0 && b != 0),
            Self::LogicalOr => truth(a != 0 || b != 0),
        })
    }
}

/// `condition ? yes : no`. The chosen value keeps its own signedness.
pub(crate) fn select(condition: Constant, yes: Constant, no: Constant) -> Result {
    match (yes, no) {
        (F32(_), _) | (_, F32(_)) => Err(ConstantError::SingleInExpression),
        _ if yes.integer().is_some() != no.integer().is_some() => Err(ConstantError::MixedTypes),
        _ => Ok(if integer(condition)? != 0 { yes } else { no }),
    }
}

pub(crate) fn integer(value: Constant) -> Result<u64> {
    value.integer().ok_or(ConstantError::NotInteger)
}

fn double(value: f64) -> Constant {
    F64(value.to_bits())
}

fn truth(value: bool) -> Constant {
    Signed(value.into())
}
