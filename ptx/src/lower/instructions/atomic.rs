//! Atomics, reductions and fences.

use ptx_parser::ast::{self, OperandKind};

use super::{Decoder, HALVES, memory};
use crate::{
    Result,
    ir::{
        Atomic, AtomicOp, Op, Operand, Order, Register, Scope, Space,
        Type::{self, *},
    },
    lower::operands::Width,
};

pub fn atom(d: &mut Decoder) -> Result<()> {
    let orders = [Order::Acquire, Order::Release, Order::AcqRel];
    let (atomic, count) = atomic(d, &orders)?;
    let split = d.operands.split_first();
    let (result, operands) = split.ok_or_else(|| d.invalid("expected a destination"))?;
    let olds = update(d, atomic, count, operands)?;
    if matches!(result.kind, OperandKind::Sink) {
        return Ok(());
    }
    let ty = Op::Atomic(atomic).signature().results[0];
    let results = d.vector_destination(result, ty, count, Width::Exact)?;
    for (result, old) in results.iter().zip(olds) {
        d.builder()
            .push(Op::Move(ty), [result.register], [old.into()]);
    }
    Ok(())
}

pub fn red(d: &mut Decoder) -> Result<()> {
    let (atomic, count) = atomic(d, &[Order::Release])?;
    if matches!(atomic.op, AtomicOp::Cas | AtomicOp::Exch) {
        return Err(d.invalid(format!("`red` cannot do `.{}`", atomic.op)));
    }
    update(d, atomic, count, d.operands).map(drop)
}

/// Gives the update of one element, and their number. `orders` are those beside `.relaxed`.
fn atomic(d: &mut Decoder, orders: &[Order]) -> Result<(Atomic, u8)> {
    let op = d.modifiers.require("an operation")?;
    let count = memory::take_vector(d);
    let (scalars, paired): (&[Type], &[Type]) = match op {
        AtomicOp::Add if d.modifiers.flag("noftz") => (HALVES, HALVES),
        AtomicOp::Min | AtomicOp::Max if count > 1 && d.modifiers.flag("noftz") => (HALVES, HALVES),
        AtomicOp::Add if count > 1 => (&[F32], &[]),
        _ if count > 1 => (&[], &[]),
        AtomicOp::Cas => (&[B16, B32, B64, B128], &[]),
        AtomicOp::Exch => (&[B32, B64, B128], &[]),
        AtomicOp::And | AtomicOp::Or | AtomicOp::Xor => (&[B32, B64], &[]),
        AtomicOp::Add => (&[U32, S32, U64, S64, F32, F64], &[]),
        AtomicOp::Inc | AtomicOp::Dec => (&[U32], &[]),
        AtomicOp::Min | AtomicOp::Max => (&[U32, S32, U64, S64], &[]),
    };
    let shape = d.modifiers.shape(scalars, paired)?;
    let order = match d.modifiers.flag("relaxed") {
        true => None,
        false => d.modifiers.take_among(orders),
    };
    let atomic = Atomic {
        op,
        ty: shape.ty,
        paired: shape.paired,
        space: memory::take_space(d).unwrap_or(Space::Generic),
        order: order.unwrap_or(Order::Relaxed),
        scope: d.modifiers.take().unwrap_or(Scope::Gpu),
        is_native: false,
    };
    memory::take_cache_hints(d)?;
    match atomic.space {
        Space::Const | Space::Local => {
            Err(d.invalid("atomics work on global and shared memory only"))
        }
        Space::Shared if count > 1 => Err(d.invalid("vector atomics work on global memory only")),
        _ if shape.ty == B128 => Err(d.unsupported("AMD GPUs have no 128-bit atomics")),
        _ => Ok((atomic, count)),
    }
}

/// Gives the old values. A vector is atomic element by element, which is all that PTX promises.
fn update(
    d: &mut Decoder,
    atomic: Atomic,
    count: u8,
    operands: &[ast::Operand],
) -> Result<Vec<Register>> {
    let op = Op::Atomic(atomic);
    let types = op.signature().operands;
    let split = operands.split_first();
    let (address, values) = split.ok_or_else(|| d.invalid("expected an address"))?;
    let values = match values {
        [vector] if count > 1 => d.vector_source(vector, types[1], count, Width::Exact)?,
        _ if count > 1 => return Err(d.invalid("expected an address and a vector")),
        _ => d.sources(values, &types[1..])?,
    };
    let address = d.address(address, atomic.space)?;

    let mut b = d.builder();
    let offsets = (0..).step_by(types[1].bytes() as usize);
    let elements = values.chunks(types.len() - 1).zip(offsets);
    let olds = elements.map(|(values, offset)| {
        let address = match offset {
            0 => address,
            _ => b.value(
                Op::OffsetPointer(atomic.space),
                [address, Operand::Immediate(offset)],
            ),
        };
        b.values(op.clone(), [address].iter().chain(values).copied())[0]
    });
    Ok(olds.collect())
}

pub fn membar(d: &mut Decoder) -> Result<()> {
    if d.modifiers.flag("proxy") {
        return proxy_fence(d);
    }
    let scope = if d.modifiers.flag("gl") {
        Scope::Gpu
    } else {
        d.modifiers.require("a level")?
    };
    d.plain(Op::Fence(Order::Sc, scope))
}

pub fn fence(d: &mut Decoder) -> Result<()> {
    let is_proxy = d.modifiers.flag("proxy");
    if is_proxy
        && !d
            .modifiers
            .any_flag(&["async::generic", "tensormap::generic"])
    {
        return proxy_fence(d);
    }
    // These narrow what is ordered, so the full fence serves.
    d.modifiers.any_flag(&[
        "mbarrier_init",
        "sync_restrict::shared::cta",
        "sync_restrict::shared::cluster",
    ]);
    let orders = [Order::Sc, Order::AcqRel, Order::Acquire, Order::Release];
    let order = d.modifiers.take_among(&orders).unwrap_or(Order::AcqRel);
    let scope = d.modifiers.require("a scope")?;
    if let (true, [address, size]) = (is_proxy, d.operands) {
        d.address(address, Space::Generic)?;
        d.source(size, U32)?;
        d.operands = &[];
    }
    d.plain(Op::Fence(order, scope))
}

fn proxy_fence(d: &mut Decoder) -> Result<()> {
    // The near caches hold virtual addresses, so only the device's sees that two are one.
    if d.modifiers.flag("alias") {
        return d.plain(Op::Fence(Order::Sc, Scope::Gpu));
    }
    // Asynchronous copies are ordinary accesses here, which program order covers.
    d.modifiers.require_flag("async")?;
    d.modifiers
        .any_flag(&["global", "shared::cta", "shared::cluster"]);
    d.exactly::<0>().map(drop)
}
