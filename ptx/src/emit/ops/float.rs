//! Floating-point arithmetic that is exact to the bit.

use inkwell::values::{FastMathFlags, InstructionOpcode as Opcode};

use super::{
    Value, approximate, compare, convert,
    rounding::{self, Arithmetic, Miss},
};
use crate::ir::{FloatClass, FloatOp, Rounding, Subnormals, Type};

pub fn emit<'b>(op: FloatOp, ty: Type, x: &[Value<'b>]) -> Value<'b> {
    let a = x[0];
    match op {
        FloatOp::Add(None) => fusable(a + x[1], ty),
        FloatOp::Sub(None) => fusable(a - x[1], ty),
        FloatOp::Mul(None) => fusable(a * x[1], ty),
        FloatOp::Add(Some(Rounding::Nearest)) => a + x[1],
        FloatOp::Sub(Some(Rounding::Nearest)) => a - x[1],
        FloatOp::Mul(Some(Rounding::Nearest)) => a * x[1],
        FloatOp::Fma(mode) if ty == Type::BF16 => fma_bf16(mode, x),
        FloatOp::Fma(Rounding::Nearest) => a.fma(x[1], x[2]),
        FloatOp::Add(Some(mode)) => rounding::directed(Arithmetic::Add, mode, ty, x),
        FloatOp::Sub(Some(mode)) => rounding::directed(Arithmetic::Add, mode, ty, &[a, -x[1]]),
        FloatOp::Mul(Some(mode)) => rounding::directed(Arithmetic::Mul, mode, ty, x),
        FloatOp::Fma(mode) => rounding::directed(Arithmetic::Fma, mode, ty, x),
        FloatOp::Div(mode) => divide(mode, ty, a, x[1]),
        FloatOp::Sqrt(mode) => square_root(mode, ty, a),
        FloatOp::Round(mode) => round(mode, a),
        FloatOp::Abs => a.fabs(),
        FloatOp::Neg => -a,
        FloatOp::CopySign => x[1].copysign(a),
        FloatOp::Min => quiet(a).apply("llvm.minimumnum", &[quiet(x[1])]),
        FloatOp::Max => quiet(a).apply("llvm.maximumnum", &[quiet(x[1])]),
        FloatOp::Saturate => quiet(a)
            .apply("llvm.maximumnum", &[a.like(0.0)])
            .apply("llvm.minimumnum", &[a.like(1.0)]),
        FloatOp::Flush => flush(ty, a),
        FloatOp::Approximate(function, subnormals) => {
            approximate::emit(function, subnormals, ty, x)
        }
    }
}

/// The hardware's minimum and maximum let a signalling NaN win. LLVM quiets their operands, but not
/// when it joins two of them into one instruction. This is free after any arithmetic.
fn quiet(value: Value) -> Value {
    value.apply("llvm.canonicalize", &[])
}

pub fn flush(ty: Type, value: Value) -> Value {
    if ty == Type::F32 && value.builder.f32_subnormals == Subnormals::Flushed {
        return value.apply("llvm.canonicalize", &[]);
    }
    let zero = match ty {
        // LLVM 22 cannot copy the sign to a half that it knows to come from a bfloat.
        Type::F16 => (value.reinterpret(Type::B16) & 0x8000).reinterpret(ty),
        _ => value.like(0.0).copysign(value),
    };
    compare::classify(FloatClass::Subnormal, value).select(zero, value)
}

/// To an integral value.
pub fn round(mode: Rounding, value: Value) -> Value {
    let intrinsic = match mode {
        Rounding::Nearest => "llvm.roundeven",
        Rounding::Zero => "llvm.trunc",
        Rounding::Down => "llvm.floor",
        Rounding::Up => "llvm.ceil",
    };
    value.apply(intrinsic, &[])
}

fn fusable(value: Value, ty: Type) -> Value {
    // LLVM's own fused bf16 operation rounds twice.
    if let Some(instruction) = value.instruction().filter(|_| ty != Type::BF16) {
        value
            .builder
            .run(|| Ok(instruction.set_fast_math_flags(FastMathFlags::AllowContract)?));
    }
    value
}

/// Computes in f32, and rounds there to odd or in the same direction, which makes the second
/// rounding harmless.
fn fma_bf16<'b>(mode: Rounding, x: &[Value<'b>]) -> Value<'b> {
    let builder = x[0].builder;
    let wide = [x[0], x[1], x[2]].map(|x| x.cast(Opcode::FPExt, builder.ty(Type::F32)));
    let fma = |mode| rounding::directed(Arithmetic::Fma, mode, Type::F32, &wide);
    let single = match mode {
        Rounding::Nearest => {
            let below = fma(Rounding::Down);
            (below.bits(Type::F32) & 1)
                .ne(0)
                .select(below, fma(Rounding::Up))
        }
        _ => fma(mode),
    };
    convert::float_to_float(Type::BF16, Type::F32, mode, single)
}

// The residuals below are taken among significands, so that they can neither overflow nor underflow.
// With an infinity or NaN they are NaN, and nothing is corrected.

fn divide<'b>(mode: Rounding, ty: Type, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    let quotient = a.binary(Opcode::FDiv, b);
    rounding::correct(mode, ty, quotient, || {
        let ((a, a_exponent), (b, b_exponent)) = (a.fabs().frexp(), b.fabs().frexp());
        Miss::from_residual(quotient.fabs().ldexp(b_exponent - a_exponent).fma(b, -a))
    })
}

fn square_root(mode: Rounding, ty: Type, a: Value) -> Value {
    let root = a.apply("llvm.sqrt", &[]);
    rounding::correct(mode, ty, root, || {
        let (root, exponent) = root.frexp();
        Miss::from_residual(root.fma(root, -a.ldexp(exponent * -2)))
    })
}
