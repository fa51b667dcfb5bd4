//! Integer arithmetic.

use super::{Decoder, INTEGERS, carry};
use crate::{
    Result,
    ir::{
        Builder, IntegerOp, Op, Operand, Product,
        Type::{self, S16, S32, S64, U16, U32},
    },
};

pub fn add_or_sub(d: &mut Decoder, op: IntegerOp) -> Result<()> {
    let adds = op == IntegerOp::Add;
    if d.modifiers.flag("cc") {
        return carry::start(
            d,
            if adds {
                IntegerOp::AddCarry
            } else {
                IntegerOp::SubBorrow
            },
        );
    }
    let shape = d
        .modifiers
        .shape(INTEGERS, if adds { &[U16, S16] } else { &[] })?;
    let op = match shape.ty == S32 && d.modifiers.flag("sat") {
        true if adds => IntegerOp::AddSat,
        true => IntegerOp::SubSat,
        false => op,
    };
    d.lanewise(shape, 2, |b, x| {
        b.value(Op::Integer(op, shape.ty), [x[0], x[1]])
    })
}

pub fn binary(d: &mut Decoder, op: IntegerOp) -> Result<()> {
    let ty = d.modifiers.ty(INTEGERS)?;
    d.plain(Op::Integer(op, ty))
}

pub fn sign(d: &mut Decoder, op: IntegerOp) -> Result<()> {
    let ty = d.modifiers.ty(&[S16, S32, S64])?;
    d.plain(Op::Integer(op, ty))
}

pub fn extreme(d: &mut Decoder, op: IntegerOp) -> Result<()> {
    let shape = d.modifiers.shape(INTEGERS, &[U16, S16])?;
    let relu =
        matches!((shape.ty, shape.paired), (S32, false) | (S16, true)) && d.modifiers.flag("relu");
    d.lanewise(shape, 2, |b, x| {
        let extreme = b.value(Op::Integer(op, shape.ty), [x[0], x[1]]);
        if !relu {
            return extreme;
        }
        b.value(
            Op::Integer(IntegerOp::Max, shape.ty),
            [extreme, Operand::Immediate(0)],
        )
    })
}

pub fn mul(d: &mut Decoder) -> Result<()> {
    let (op, ty) = product(d)?;
    d.plain(Op::Integer(op, ty))
}

pub fn mad(d: &mut Decoder) -> Result<()> {
    if d.modifiers.flag("cc") {
        return carry::start_mad(d);
    }
    let (op, ty) = product(d)?;
    then_add(d, op, ty)
}

pub fn mul24(d: &mut Decoder) -> Result<()> {
    let (op, ty) = product24(d)?;
    d.plain(Op::Integer(op, ty))
}

pub fn mad24(d: &mut Decoder) -> Result<()> {
    let (op, ty) = product24(d)?;
    then_add(d, op, ty)
}

pub fn sad(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(INTEGERS)?;
    then_add(d, IntegerOp::AbsDiff, ty)
}

/// `.lo` or `.hi`.
pub fn half(d: &mut Decoder) -> Result<Product> {
    let half = d.modifiers.take_among(&[Product::Lo, Product::Hi]);
    half.ok_or_else(|| d.modifiers.missing("`.lo` or `.hi`"))
}

fn product(d: &mut Decoder) -> Result<(IntegerOp, Type)> {
    let ty = d.modifiers.ty(INTEGERS)?;
    let part = match ty.bits() {
        64 => half(d)?,
        _ => d.modifiers.require("`.lo`, `.hi` or `.wide`")?,
    };
    Ok((IntegerOp::Mul(part), ty))
}

fn product24(d: &mut Decoder) -> Result<(IntegerOp, Type)> {
    let ty = d.modifiers.ty(&[U32, S32])?;
    Ok((IntegerOp::Mul24(half(d)?), ty))
}

/// `d = op(a, b) + c`
fn then_add(d: &mut Decoder, op: IntegerOp, ty: Type) -> Result<()> {
    let result = if op == IntegerOp::Mul(Product::Wide) {
        ty.doubled()
    } else {
        ty
    };
    let high = matches!(
        op,
        IntegerOp::Mul(Product::Hi) | IntegerOp::Mul24(Product::Hi)
    );
    let add = match high && ty == S32 && d.modifiers.flag("sat") {
        true => IntegerOp::AddSat,
        false => IntegerOp::Add,
    };
    d.computed(result, &[ty, ty, result], |b, x| {
        let first = b.value(Op::Integer(op, ty), [x[0], x[1]]);
        b.value(Op::Integer(add, result), [first, x[2]])
    })
}

/// Limits a value of the signed type `ty` to what an integer of fewer `bits` holds.
pub fn clamp(b: &mut Builder, ty: Type, value: Operand, bits: u32, signed: bool) -> Operand {
    let most = (1 << (bits - u32::from(signed))) - 1;
    let least = if signed {
        !most & u64::MAX >> (64 - ty.bits())
    } else {
        0
    };
    let value = b.value(
        Op::Integer(IntegerOp::Max, ty),
        [value, Operand::Immediate(least)],
    );
    b.value(
        Op::Integer(IntegerOp::Min, ty),
        [value, Operand::Immediate(most)],
    )
}
