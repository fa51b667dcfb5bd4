//! The approximate instructions, on the hardware's transcendental unit.
//!
//! That unit is good to one unit in the last place, and takes f32 subnormals for zero in any mode.

use inkwell::values::InstructionOpcode as Opcode;

use super::{Value, assembly, float};
use crate::ir::{Approximation, Subnormals, Type};

const SMALLEST_NORMAL: f64 = f32::MIN_POSITIVE as f64;

pub fn emit<'b>(
    function: Approximation,
    subnormals: Subnormals,
    ty: Type,
    x: &[Value<'b>],
) -> Value<'b> {
    use {Approximation::*, Subnormals::*};
    let a = x[0];
    match (function, subnormals) {
        (Rcp, Flushed) if ty == Type::F32 => flushing_reciprocal(a),
        (Rcp, Flushed) => reciprocal(a),
        (Sqrt, Flushed) => a.apply("llvm.amdgcn.sqrt", &[]),
        (Rsqrt, Flushed) => a.apply("llvm.amdgcn.rsq", &[]),
        (Lg2, Flushed) => a.apply("llvm.amdgcn.log", &[]),
        (Ex2, Flushed) => a.apply("llvm.amdgcn.exp2", &[]),
        (Div, Flushed) => divide(a, x[1]),

        (Rcp, Kept) => divide_full(a.like(1.0), a),
        (Rsqrt, Kept) if ty == Type::F64 => {
            a.like(1.0).binary(Opcode::FDiv, a.apply("llvm.sqrt", &[]))
        }
        (Sqrt, Kept) => scaled(a, "llvm.amdgcn.sqrt", -16),
        (Rsqrt, Kept) => scaled(a, "llvm.amdgcn.rsq", 16),
        // LLVM scales these two itself.
        (Lg2, Kept) => a.apply("llvm.log2", &[]),
        (Ex2, Kept) => a.apply("llvm.exp2", &[]),
        (Div, Kept) => {
            let scale = exponent_if_subnormal(x[1], 32);
            divide(a.ldexp(scale), x[1].ldexp(scale))
        }

        (DivFull, _) => divide_full(a, x[1]),
        (Sin, _) => a.apply("llvm.sin", &[]),
        (Cos, _) => a.apply("llvm.cos", &[]),
        (Tanh, _) => tanh(a),
    }
}

fn reciprocal(x: Value) -> Value {
    x.apply("llvm.amdgcn.rcp", &[])
}

/// LLVM folds the reciprocal of a constant without regard to subnormals. In a flushing mode it costs
/// nothing to say so, and in the other the operand is hidden instead.
fn flushing_reciprocal(x: Value) -> Value {
    match x.builder.f32_subnormals {
        Subnormals::Flushed => float::flush(Type::F32, reciprocal(float::flush(Type::F32, x))),
        Subnormals::Kept => reciprocal(assembly::pretend_to_vary(x)),
    }
}

fn exponent_if_subnormal(x: Value, exponent: i32) -> Value {
    x.fabs()
        .lt(SMALLEST_NORMAL)
        .select(x.builder.u32(exponent.cast_unsigned()), 0)
}

/// Lifts a subnormal by 2^32, and undoes that in the result by 2^`exponent`.
fn scaled<'b>(x: Value<'b>, intrinsic: &'static str, exponent: i32) -> Value<'b> {
    let lifted = x.ldexp(exponent_if_subnormal(x, 32));
    lifted
        .apply(intrinsic, &[])
        .ldexp(exponent_if_subnormal(x, exponent))
}

/// The manual promises zero for a huge divisor. The hardware gives that, but LLVM's folding of a
/// constant one does not.
fn divide<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    a * float::flush(Type::F32, reciprocal(b))
}

fn divide_full<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    let ((a, a_exponent), (b, b_exponent)) = (a.frexp(), b.frexp());
    (a * reciprocal(b)).ldexp(a_exponent - b_exponent)
}

/// `1 - 2 / (e^2x + 1)`. Near zero that cancels, and `x` itself is within the bound of 2^-11.
fn tanh(x: Value) -> Value {
    let magnitude = x.fabs();
    let power = (magnitude * (2.0 * std::f64::consts::LOG2_E)).apply("llvm.amdgcn.exp2", &[]);
    let far = reciprocal(power + 1.0).fma(x.like(-2.0), x.like(1.0));
    magnitude.lt(1.0 / 64.0).select(x, far.copysign(x))
}
