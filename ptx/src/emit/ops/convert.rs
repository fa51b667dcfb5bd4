//! Conversions among integer and floating-point types.

use inkwell::values::InstructionOpcode as Opcode;

use super::{
    Value, float,
    rounding::{self, Miss},
};
use crate::ir::{Conversion, Rounding, Type};

pub fn emit(conversion: Conversion, x: Value) -> Value {
    let Conversion {
        to,
        from,
        rounding,
        saturate,
    } = conversion;
    match (to.is_float(), from.is_float()) {
        (false, false) if saturate => clamp(to, from, x),
        (false, false) => x.resize(to, from.is_signed()),
        (false, true) => float_to_integer(to, from, rounding, x),
        (true, false) => integer_to_float(to, from, rounding, x),
        (true, true) => float_to_float(to, from, rounding, x),
    }
}

fn clamp(to: Type, from: Type, mut x: Value) -> Value {
    let magnitude_bits = |ty: Type| ty.bits() - u32::from(ty.is_signed());
    let narrows = magnitude_bits(to) < magnitude_bits(from);
    if from.is_signed() && !to.is_signed() {
        x = x.max(0, true);
    } else if from.is_signed() && narrows {
        x = x.max(-1 << magnitude_bits(to), true);
    }
    if narrows {
        x = x.min(!(-1 << magnitude_bits(to)), from.is_signed());
    }
    x.resize(to, from.is_signed())
}

/// Towards zero, clamped, and zero for NaN.
fn truncate(to: Type, signed: bool, x: Value) -> Value {
    let intrinsic = if signed {
        "llvm.fptosi.sat"
    } else {
        "llvm.fptoui.sat"
    };
    x.builder
        .intrinsic(intrinsic, &[x.builder.ty(to), x.ty()], &[x])
}

/// The half types as f32, which holds them exactly.
pub fn at_least_single(ty: Type, x: Value) -> Value {
    match ty {
        Type::F16 => x.cast(Opcode::FPExt, x.builder.ty(Type::F32)),
        // If LLVM 22 sees that a rounded bfloat is compared with a large constant, it compares the
        // unrounded number with a bound that has overflowed.
        Type::BF16 => {
            (x.reinterpret(Type::B16).resize(Type::B32, false) << 16).reinterpret(Type::F32)
        }
        _ => x,
    }
}

fn float_to_integer(to: Type, from: Type, rounding: Rounding, x: Value) -> Value {
    let x = at_least_single(from, x);
    let integral = if rounding == Rounding::Zero {
        x
    } else {
        float::round(rounding, x)
    };
    let result = truncate(to, to.is_signed(), integral);
    if from == Type::F64 || to.bits() == 64 {
        return x
            .is_nan()
            .select(x.builder.constant(to, 1 << (to.bits() - 1)), result);
    }
    result
}

fn integer_to_float(to: Type, from: Type, rounding: Rounding, x: Value) -> Value {
    if to.bits() == 16 {
        // Rounding to odd on the way makes the second rounding harmless.
        let (single, miss) = nearest_float(Type::F32, from, x);
        let Miss { above, below } = miss();
        let truncated = single.bits(Type::F32) - above.resize(Type::F32, false);
        let odd = truncated | (above | below).resize(Type::F32, false);
        return float_to_float(to, Type::F32, rounding, odd.reinterpret(Type::F32));
    }
    let (nearest, miss) = nearest_float(to, from, x);
    rounding::correct(rounding, to, nearest, miss)
}

fn nearest_float<'b>(to: Type, from: Type, x: Value<'b>) -> (Value<'b>, impl FnOnce() -> Miss<'b>) {
    let builder = x.builder;
    let nearest = x.cast(
        if from.is_signed() {
            Opcode::SIToFP
        } else {
            Opcode::UIToFP
        },
        builder.ty(to),
    );
    let miss = move || {
        let exact = if from.is_signed() {
            x.apply("llvm.abs", &[builder.bool(false)])
        } else {
            x
        };
        let rounded = truncate(from, false, nearest.fabs());
        // Rounding up can leave the integer's range, and the way back then clamps.
        let overflowed = nearest.ge(2f64.powi(from.bits().cast_signed()));
        Miss {
            above: rounded.gt(exact) | overflowed,
            below: rounded.lt(exact),
        }
    };
    (nearest, miss)
}

pub fn float_to_float(to: Type, from: Type, rounding: Rounding, x: Value) -> Value {
    let builder = x.builder;
    if to == from {
        return x;
    }
    let exact = at_least_single(from, x);
    if to.bits() > from.bits() {
        return match to {
            Type::F64 => exact.cast(Opcode::FPExt, builder.ty(to)),
            _ => exact,
        };
    }
    let nearest = exact.cast(Opcode::FPTrunc, builder.ty(to));
    rounding::correct(rounding, to, nearest, || {
        let (rounded, exact) = (nearest.cast(Opcode::FPExt, exact.ty()).fabs(), exact.fabs());
        Miss {
            above: rounded.gt(exact),
            below: rounded.lt(exact),
        }
    })
}
