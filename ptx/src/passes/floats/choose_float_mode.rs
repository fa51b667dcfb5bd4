//! Lets the hardware flush f32 subnormals where the whole unit wants that.
//!
//! A wave has one mode where PTX has one for each instruction. A unit that mixes the two kinds runs
//! with subnormals on, and pays for each `.ftz` with explicit instructions.

use crate::{
    Result,
    ir::{
        Approximation, Conversion, FloatOp, Instruction, Module, Op, Rounding, Space, Subnormals,
        Type,
    },
};

pub fn run(module: &mut Module) -> Result<()> {
    let any = |test: fn(&Instruction) -> bool| module.instructions().any(test);
    let flushes = any(|instruction| instruction.flush == Some(Type::F32)) && !any(needs_subnormals);
    module.f32_subnormals = if flushes {
        Subnormals::Flushed
    } else {
        Subnormals::Kept
    };
    Ok(())
}

/// Whether a flushing mode could change the instruction's result. bf16 is computed in f32, and a
/// directed rounding is derived from the nearest one, which may be subnormal.
fn needs_subnormals(instruction: &Instruction) -> bool {
    let computes_with = |ty| ty == Type::BF16 || (ty == Type::F32 && instruction.flush != Some(ty));
    match instruction.op {
        Op::Float(FloatOp::Abs | FloatOp::Neg | FloatOp::CopySign, _) => false,
        // A subnormal is passed through by the first, and is below the error of the others.
        Op::Float(
            FloatOp::Approximate(Approximation::Tanh | Approximation::Sin | Approximation::Cos, _),
            _,
        ) => false,
        Op::Float(FloatOp::Div(rounding) | FloatOp::Sqrt(rounding), Type::F32)
            if rounding != Rounding::Nearest =>
        {
            true
        }
        Op::Float(_, ty) | Op::Compare(_, ty) => computes_with(ty),
        Op::Convert(conversion) => converts_subnormals(conversion, computes_with),
        // On global memory, PTX's f32 addition flushes.
        Op::Atomic(atomic) => {
            computes_with(atomic.ty) && (atomic.ty, atomic.space) != (Type::F32, Space::Global)
        }
        // The manual leaves a product's handling of subnormals open.
        Op::Matrix(_) => false,

        Op::Move(_)
        | Op::Pack(..)
        | Op::Unpack(..)
        | Op::Select(_)
        | Op::Integer(..)
        | Op::Bits(..)
        | Op::Classify(..)
        | Op::CastPointer { .. }
        | Op::OffsetPointer(_)
        | Op::PointsInto(_)
        | Op::Load(_)
        | Op::Store(_)
        | Op::Fence(..)
        | Op::Probe(..)
        | Op::Special(_)
        | Op::Warp(_)
        | Op::Barrier
        | Op::ActiveMask
        | Op::NamedBarrier(_)
        | Op::NoUnroll
        | Op::Call(_)
        | Op::CallIndirect(_)
        | Op::FunctionAddress(..)
        | Op::Stack(_)
        | Op::Library(_)
        | Op::Unsupported(_) => false,
    }
}

fn converts_subnormals(conversion: Conversion, computes_with: impl Fn(Type) -> bool) -> bool {
    let Conversion {
        to, from, rounding, ..
    } = conversion;
    let directed = matches!(rounding, Rounding::Down | Rounding::Up);
    match (to, from) {
        (Type::BF16, _) | (_, Type::BF16) => true,
        (Type::F32, Type::F64) => rounding != Rounding::Nearest || computes_with(to),
        (Type::F32 | Type::F64, Type::F32) => computes_with(from),
        // In an integer or an f16, a subnormal is zero unless it is rounded away from that.
        (_, Type::F32) => directed && computes_with(from),
        _ => false,
    }
}
