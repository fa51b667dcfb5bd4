//! Atomics, reductions and fences.

use ptx_parser::ast;

use super::{Decoder, memory};
use crate::{
    Result,
    ir::{
        Atomic, AtomicOp, Op, Order, Register, Scope, Space,
        Type::{self, *},
    },
};

pub fn atom(d: &mut Decoder) -> Result<()> {
    let atomic = atomic(d)?;
    let split = d.operands.split_first();
    let (result, operands) = split.ok_or_else(|| d.invalid("expected a destination"))?;
    let result = d.destination(result, atomic.ty)?;
    update(d, atomic, result, operands)
}

pub fn red(d: &mut Decoder) -> Result<()> {
    let atomic = atomic(d)?;
    let unused = d.temporary(atomic.ty);
    update(d, atomic, unused, d.operands)
}

fn atomic(d: &mut Decoder) -> Result<Atomic> {
    let op = d.modifiers.require("an operation")?;
    let types: &[Type] = match op {
        AtomicOp::Cas => &[B16, B32, B64],
        AtomicOp::And | AtomicOp::Or | AtomicOp::Xor | AtomicOp::Exch => &[B32, B64],
        AtomicOp::Add if d.modifiers.flag("noftz") => &[F16, BF16],
        AtomicOp::Add => &[U32, S32, U64, S64, F32, F64],
        AtomicOp::Inc | AtomicOp::Dec => &[U32],
        AtomicOp::Min | AtomicOp::Max => &[U32, S32, U64, S64],
    };
    let orders = [
        Order::Relaxed,
        Order::Acquire,
        Order::Release,
        Order::AcqRel,
    ];
    let atomic = Atomic {
        op,
        ty: d.modifiers.ty(types)?,
        space: memory::take_space(d).unwrap_or(Space::Generic),
        order: d.modifiers.take_among(&orders).unwrap_or(Order::Relaxed),
        scope: d.modifiers.take().unwrap_or(Scope::Gpu),
    };
    memory::take_cache_hints(d)?;
    if matches!(atomic.space, Space::Const | Space::Local) {
        return Err(d.invalid("atomics work on global and shared memory only"));
    }
    Ok(atomic)
}

fn update(
    d: &mut Decoder,
    atomic: Atomic,
    result: Register,
    operands: &[ast::Operand],
) -> Result<()> {
    let op = Op::Atomic(atomic);
    let (address, values) = operands
        .split_first()
        .ok_or_else(|| d.invalid("expected an address"))?;
    let mut operands = d.sources(values, &op.signature().operands[1..])?;
    operands.insert(0, d.address(address, atomic.space)?);
    d.builder().push(op, [result], operands);
    Ok(())
}

pub fn membar(d: &mut Decoder) -> Result<()> {
    let scope = if d.modifiers.flag("gl") {
        Scope::Gpu
    } else {
        d.modifiers.require("a level")?
    };
    d.plain(Op::Fence(Order::Sc, scope))
}

pub fn fence(d: &mut Decoder) -> Result<()> {
    let orders = [Order::Sc, Order::AcqRel, Order::Acquire, Order::Release];
    let order = d.modifiers.take_among(&orders).unwrap_or(Order::AcqRel);
    let scope = d.modifiers.require("a scope")?;
    d.plain(Op::Fence(order, scope))
}
