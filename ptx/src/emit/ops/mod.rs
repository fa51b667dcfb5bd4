//! The meaning of each operation, one file for each family.

mod approximate;
mod assembly;
mod atomic;
mod bits;
mod compare;
mod convert;
mod dot;
mod float;
mod integer;
pub mod lanes;
mod matrix;
mod memory;
mod movement;
pub mod probe;
mod rounding;
mod shuffle;
mod special;
mod warp;

pub use movement::elements;

use smallvec::smallvec;

use super::{
    builder::{Builder, Fault},
    library,
    value::{Value, Values},
};
use crate::ir::{Op, Order, Strength, Type, WarpOp};

/// Applies `op` to operands that have the types of its signature.
pub fn emit<'b>(builder: &'b Builder<'b>, op: &Op, x: &[Value<'b>]) -> Result<Values<'b>, Fault> {
    let result = match *op {
        Op::Move(_) => x[0],
        Op::Pack(ty, _) => movement::pack(builder, ty, x),
        Op::Unpack(ty, count) => return Ok(movement::unpack(x[0], ty, count)),
        Op::Select(_) => x[2].select(x[0], x[1]),
        Op::Integer(op, ty) => return Ok(integer::emit(op, ty, x)),
        Op::Bits(op, ty) => bits::emit(op, ty, x),
        Op::Float(op, ty) => float::emit(op, ty, x),
        Op::Compare(comparison, ty) => compare::compare(comparison, ty, x[0], x[1]),
        Op::Classify(class, _) => compare::classify(class, x[0]),
        Op::Convert(conversion) => convert::emit(conversion, x[0]),
        Op::Matrix(op) => return matrix::emit(builder, op, x),

        Op::CastPointer { to, .. } => x[0].reinterpret(Type::Pointer(to)),
        Op::OffsetPointer(_) => movement::offset_pointer(x[0], x[1]),
        Op::PointsInto(space) => movement::points_into(space, x[0]),
        Op::Load(access) => return Ok(memory::load(access, x[0])),
        Op::Store(access) => {
            if let Strength::Atomic(order, _) = access.strength {
                atomic::finish_scalar_loads(builder, order);
            }
            memory::store(access, x[0], &x[1..]);
            return Ok(Values::new());
        }
        Op::Atomic(atomic) => {
            atomic::finish_scalar_loads(builder, atomic.order);
            let old = atomic::update(atomic, x);
            atomic::shun_scalar_cache(builder, atomic.order);
            old
        }
        Op::Fence(order, scope) => {
            atomic::fence(builder, order, scope.into());
            atomic::finish_scalar_loads(builder, order);
            atomic::shun_scalar_cache(builder, order);
            return Ok(Values::new());
        }

        Op::Special(register) => special::read(builder, register),
        Op::Warp(op) => return Ok(warp::emit(builder, op, x)),
        Op::Barrier => {
            barrier(builder, atomic::Among::Block, "llvm.amdgcn.s.barrier");
            return Ok(Values::new());
        }
        Op::Probe(probe, _) => {
            probe::emit(builder, probe, x);
            return Ok(Values::new());
        }
        Op::ActiveMask => lanes::ballot(builder.bool(true)),

        Op::NoUnroll => return Ok(Values::new()),
        Op::Library(ref call) => return library::call(builder, call, x),
        Op::NamedBarrier(_)
        | Op::Call(_)
        | Op::CallIndirect(_)
        | Op::FunctionAddress(..)
        | Op::Stack(_)
        | Op::Unsupported(_) => {
            return Err(Fault::Missing("instruction for this operation"));
        }
    };
    Ok(smallvec![result])
}

/// The file of the device library that [`emit`] calls for `op`.
pub fn library_file(op: &Op) -> Option<&'static str> {
    match op {
        Op::Library(call) => Some(call.file),
        Op::Warp(WarpOp::Match(_) | WarpOp::Reduce(_)) => Some("warp"),
        Op::Atomic(atomic) => atomic::library_file(*atomic),
        _ => None,
    }
}

/// A bare barrier waits for no store, so it stands between fences.
fn barrier<'b>(builder: &'b Builder<'b>, among: atomic::Among, intrinsic: &'static str) {
    atomic::fence(builder, Order::Release, among);
    if !matches!(among, atomic::Among::Warp) {
        atomic::finish_scalar_loads(builder, Order::Release);
    }
    builder.effect(intrinsic, &[]);
    atomic::fence(builder, Order::Acquire, among);
    if !builder.has_quiet_barriers {
        atomic::shun_scalar_cache(builder, Order::Acquire);
    }
}
