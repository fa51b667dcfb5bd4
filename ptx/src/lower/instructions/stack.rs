//! `alloca`, `stacksave` and `stackrestore`.

use ptx_parser::ast::{Constant, OperandKind};

use super::Decoder;
use crate::{
    Error, Result,
    ir::{
        Conversion, Op, Operand, Signature, StackOp,
        Type::{U32, U64},
    },
};

const LEAST_ALIGN: u64 = 8;
const GREATEST_ALIGN: u64 = 1 << 23;

pub fn alloca(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[U32, U64])?;
    let align = take_alignment(d)?;
    let (result, size) = d.destination_and_sources(ty, &[ty])?;

    let mut builder = d.builder();
    let size = builder.value(Op::Convert(Conversion::resize(U64, ty)), size);
    let old = builder.value(Op::Stack(StackOp::Save), []);
    let signature = Signature::new(&[U32], &[U32, U64, U32]);
    let allocate = Op::library("stack", "allocate", signature);
    let new = builder.value(allocate, [old, size, Operand::Immediate(align)]);
    builder.push(Op::Stack(StackOp::Restore), [], [new]);
    builder.push(Op::Convert(Conversion::resize(ty, U32)), [result], [new]);
    Ok(())
}

fn take_alignment(d: &mut Decoder) -> Result<u64> {
    let [others @ .., _, _, last] = d.operands else {
        return Ok(LEAST_ALIGN);
    };
    d.operands = &d.operands[..others.len() + 2];
    let align = match last.kind {
        OperandKind::Constant(Constant::Signed(align)) => align.cast_unsigned(),
        OperandKind::Constant(Constant::Unsigned(align)) => align,
        _ => 0,
    };
    if !align.is_power_of_two() || align > GREATEST_ALIGN {
        let message = "expected a constant power of two, up to 2^23";
        return Err(Error::invalid(last.span, message));
    }
    Ok(align.max(LEAST_ALIGN))
}

pub fn stacksave(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[U32, U64])?;
    d.computed(ty, &[], |builder, _| {
        let pointer = builder.value(Op::Stack(StackOp::Save), []);
        builder.value(Op::Convert(Conversion::resize(ty, U32)), [pointer])
    })
}

pub fn stackrestore(d: &mut Decoder) -> Result<()> {
    let ty = d.modifiers.ty(&[U32, U64])?;
    let saved = d.sources(d.operands, &[ty])?;
    if saved[0].register().is_none() {
        return Err(d.invalid("expected a register"));
    }
    let mut builder = d.builder();
    let pointer = builder.value(Op::Convert(Conversion::resize(U32, ty)), saved);
    builder.push(Op::Stack(StackOp::Restore), [], [pointer]);
    Ok(())
}
