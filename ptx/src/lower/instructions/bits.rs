//! Logic, shifts and bit manipulation.

use ptx_parser::ast::OperandKind;

use super::{BITS, Decoder, WORDS, compare};
use crate::{
    Error, Result,
    ir::{
        BitOp, Comparison, Op, Operand, Overshoot, PermuteMode, Signature,
        Type::{self, B16, B32, B64, Pred},
    },
    lower::operands::literal,
};

/// An instruction with no modifier but its type.
pub fn simple(d: &mut Decoder, op: BitOp, types: &[Type]) -> Result<()> {
    let ty = d.modifiers.ty(types)?;
    d.plain(Op::Bits(op, ty))
}

pub fn logic(d: &mut Decoder, op: BitOp) -> Result<()> {
    simple(d, op, &[Pred, B16, B32, B64])
}

/// An instruction that takes a count of bits, and says what becomes of a large one.
pub fn counted(d: &mut Decoder, op: fn(Overshoot) -> BitOp, types: &[Type]) -> Result<()> {
    let overshoot = d.modifiers.require("`.clamp` or `.wrap`")?;
    simple(d, op(overshoot), types)
}

/// `bfe` and `bfi`, which end with a position and a length.
pub fn field(d: &mut Decoder, op: BitOp, types: &[Type]) -> Result<()> {
    for operand in d.operands.iter().rev().take(2) {
        if literal(operand).is_ok_and(|value| value > 255) {
            return Err(Error::invalid(operand.span, "expected a number up to 255"));
        }
    }
    simple(d, op, types)
}

pub fn shf(d: &mut Decoder) -> Result<()> {
    let op = d.modifiers.take_with(|word| match word {
        "l" => Some(BitOp::FunnelLeft as fn(_) -> _),
        "r" => Some(BitOp::FunnelRight),
        _ => None,
    });
    counted(
        d,
        op.ok_or_else(|| d.modifiers.missing("`.l` or `.r`"))?,
        &[B32],
    )
}

pub fn bfind(d: &mut Decoder) -> Result<()> {
    let op = if d.modifiers.flag("shiftamt") {
        BitOp::BfindShiftAmount
    } else {
        BitOp::Bfind
    };
    simple(d, op, WORDS)
}

pub fn prmt(d: &mut Decoder) -> Result<()> {
    use PermuteMode::{B4e, Ecl, Ecr, F4e, Generic, Rc8, Rc16};
    let mode = d
        .modifiers
        .take_among(&[F4e, B4e, Rc8, Ecl, Ecr, Rc16])
        .unwrap_or(Generic);
    simple(d, BitOp::Prmt(mode), &[B32])
}

pub fn fns(d: &mut Decoder) -> Result<()> {
    d.modifiers.ty(&[B32])?;
    d.plain(Op::library(
        "bits",
        "fns",
        Signature::new(&[B32], &[B32; 3]),
    ))
}

pub fn cnot(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(BITS)?;
    d.computed(ty, &[ty], |b, x| {
        let (zero, one) = (Operand::Immediate(0), Operand::Immediate(1));
        let is_zero = b.value(Op::Compare(Comparison::Eq, ty), [x[0], zero]);
        b.value(Op::Select(ty), [one, zero, is_zero])
    })
}

pub fn lop3(d: &mut Decoder) -> Result<()> {
    d.modifiers.ty(&[B32])?;
    let combine = compare::take_combiner(d);
    let (result, inputs, table, other) = match combine {
        Some(op) => {
            let [result, inputs @ .., table, other] = d.exactly::<6>()?;
            (result, inputs, table, Some((op, d.source(other, Pred)?)))
        }
        None => {
            let [result, inputs @ .., table] = d.exactly::<5>()?;
            (result, inputs, table, None)
        }
    };
    let bits = literal(table)?;
    if matches!(result.kind, OperandKind::Pair(..)) != combine.is_some()
        || combine == Some(BitOp::Xor)
    {
        return Err(d.invalid("a predicate result goes with `.and` or `.or`"));
    }
    let inputs = d.sources(inputs, &[B32; 3])?;
    let [result, predicate] = d.destination_pair(result, B32)?;

    let mut b = d.builder();
    b.push(Op::Bits(BitOp::Lookup(bits as u8), B32), [result], inputs);
    if let Some((op, other)) = other {
        let any = b.value(
            Op::Compare(Comparison::Ne, B32),
            [result.into(), Operand::Immediate(0)],
        );
        b.push(Op::Bits(op, Pred), [predicate], [any, other]);
    }
    Ok(())
}
