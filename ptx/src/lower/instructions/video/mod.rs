//! Video instructions: integer arithmetic on the bytes and halves of registers.
//!
//! Each is spelt out in integers wide enough for its exact result, which LLVM narrows again.

mod scalar;
mod simd;

pub use scalar::{scalar, vmad};
pub use simd::simd;

use ptx_parser::ast::{self, OperandKind};

use super::{Decoder, integer::clamp};
use crate::{
    Error, Result,
    ir::{
        BitOp, Builder, Comparison, Conversion, IntegerOp, Op, Operand, Overshoot,
        Type::{self, B32, S32, U32},
    },
};

/// What an opcode does, before its modifiers are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opcode {
    Integer(IntegerOp),
    Average,
    Shift(BitOp),
    Set,
}

#[derive(Clone, Copy)]
enum Operation {
    Integer(IntegerOp),
    Average,
    Shift(BitOp, Overshoot),
    Compare(Comparison),
}

/// The modifiers that the scalar and the SIMD instructions share.
struct Primary {
    operation: Operation,
    result: Type,
    sources: [Type; 2],
    saturate: bool,
}

impl Primary {
    fn take(d: &mut Decoder, opcode: Opcode) -> Result<Self> {
        let sets = opcode == Opcode::Set;
        let result = if sets { U32 } else { word(d)? };
        let first = word(d)?;
        let (second, operation) = match opcode {
            Opcode::Integer(op) => (word(d)?, Operation::Integer(op)),
            Opcode::Average => (word(d)?, Operation::Average),
            Opcode::Shift(op) => {
                let overshoot = d.modifiers.require("`.clamp` or `.wrap`")?;
                (d.modifiers.ty(&[U32])?, Operation::Shift(op, overshoot))
            }
            Opcode::Set => {
                use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
                let comparison = d.modifiers.take_among(&[Eq, Ne, Lt, Le, Gt, Ge]);
                let comparison = comparison.ok_or_else(|| d.modifiers.missing("a comparison"))?;
                (word(d)?, Operation::Compare(comparison))
            }
        };
        Ok(Self {
            operation,
            result,
            sources: [first, second],
            saturate: !sets && d.modifiers.flag("sat"),
        })
    }

    /// Computes in the signed type `ty`, for a destination of `bits` bits.
    fn apply(&self, b: &mut Builder, ty: Type, bits: u32, x: [Operand; 2]) -> Operand {
        let number = Operand::Immediate;
        let exact = match self.operation {
            Operation::Integer(op) => b.value(Op::Integer(op, ty), x),
            // Halves round away from zero.
            Operation::Average => {
                let sum = b.value(Op::Integer(IntegerOp::Add, ty), x);
                let up = b.value(Op::Compare(Comparison::Ge, ty), [sum, number(0)]);
                let up = b.value(Op::Select(ty), [number(1), number(0), up]);
                let sum = b.value(Op::Integer(IntegerOp::Add, ty), [sum, up]);
                b.value(Op::Bits(BitOp::Shr, ty), [sum, number(1)])
            }
            Operation::Shift(op, overshoot) => {
                let amount = resize(b, U32, ty, x[1]);
                let amount = match overshoot {
                    Overshoot::Clamp => {
                        b.value(Op::Integer(IntegerOp::Min, U32), [amount, number(32)])
                    }
                    Overshoot::Wrap => b.value(Op::Bits(BitOp::And, U32), [amount, number(31)]),
                };
                let shifted = b.value(Op::Bits(op, ty), [x[0], amount]);
                // The manual gives the intermediate result 34 bits.
                b.value(Op::Bits(BitOp::Bfe, ty), [shifted, number(0), number(34)])
            }
            Operation::Compare(comparison) => {
                let holds = b.value(Op::Compare(comparison, ty), x);
                b.value(Op::Select(ty), [number(1), number(0), holds])
            }
        };
        match self.saturate {
            true => clamp(b, ty, exact, bits, self.result.is_signed()),
            false => exact,
        }
    }
}

fn word(d: &mut Decoder) -> Result<Type> {
    d.modifiers.ty(&[U32, S32])
}

fn resize(b: &mut Builder, to: Type, from: Type, value: Operand) -> Operand {
    b.value(Op::Convert(Conversion::resize(to, from)), [value])
}

/// A byte or a half of a register, or all of it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Part {
    index: u32,
    bits: u32,
}

impl Part {
    fn place(self) -> [Operand; 2] {
        [self.index * self.bits, self.bits].map(|bits| Operand::Immediate(bits.into()))
    }

    /// Extended as `ty` says.
    fn extract(self, b: &mut Builder, ty: Type, register: Operand) -> Operand {
        let [position, length] = self.place();
        b.value(Op::Bits(BitOp::Bfe, ty), [register, position, length])
    }

    fn insert(self, b: &mut Builder, value: Operand, register: Operand) -> Operand {
        let [position, length] = self.place();
        let operands = [value, register, position, length];
        b.value(Op::Bits(BitOp::Bfi, B32), operands)
    }
}

/// Takes a selector such as `.b1` or `.h10` off an operand. `accept` is given the size of the
/// parts and their numbers, the last digit first.
fn split_selector<'a, T>(
    operand: &ast::Operand<'a>,
    accept: impl Fn(u32, Vec<u32>) -> Option<T>,
) -> Result<(ast::Operand<'a>, Option<T>)> {
    let span = operand.span;
    // `v.x` and `v.b` are elements of vectors.
    let (name, selector) = match operand.kind {
        OperandKind::Component { name, selector } if selector.len() > 1 => (name, selector),
        _ => return Ok((*operand, None)),
    };
    let parse = || {
        let (bits, digits) = match selector.split_at_checked(1)? {
            ("b", digits) => (8, digits),
            ("h", digits) => (16, digits),
            _ => return None,
        };
        let numbers = digits.chars().rev().map(|digit| digit.to_digit(10));
        accept(bits, numbers.collect::<Option<_>>()?)
    };
    let wrong = || Error::invalid(span, format!("`.{selector}` selects nothing here"));
    let kind = OperandKind::Name(name);
    Ok((
        ast::Operand { kind, span },
        Some(parse().ok_or_else(wrong)?),
    ))
}
