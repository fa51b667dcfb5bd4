//! Integer arithmetic.

use inkwell::values::InstructionOpcode as Opcode;
use smallvec::smallvec;

use super::{Value, Values, dot};
use crate::ir::{IntegerOp, Product, Type};

pub fn emit<'b>(op: IntegerOp, ty: Type, x: &[Value<'b>]) -> Values<'b> {
    let (a, signed) = (x[0], ty.is_signed());
    smallvec![match op {
        IntegerOp::Add => a + x[1],
        IntegerOp::Sub => a - x[1],
        IntegerOp::AddSat => a.apply("llvm.sadd.sat", &[x[1]]),
        IntegerOp::SubSat => a.apply("llvm.ssub.sat", &[x[1]]),
        IntegerOp::AddCarry => return with_carry("llvm.uadd.with.overflow", ty, x),
        IntegerOp::SubBorrow => return with_carry("llvm.usub.with.overflow", ty, x),
        IntegerOp::Mul(part) => mul(part, ty, a, x[1]),
        IntegerOp::Mul24(part) => mul24(part, signed, a, x[1]),
        IntegerOp::Div => a.binary(
            if signed { Opcode::SDiv } else { Opcode::UDiv },
            safe_divisor(ty, a, x[1])
        ),
        IntegerOp::Rem => a.binary(
            if signed { Opcode::SRem } else { Opcode::URem },
            safe_divisor(ty, a, x[1])
        ),
        IntegerOp::Abs => a.apply("llvm.abs", &[a.builder.bool(false)]),
        IntegerOp::Neg => -a,
        IntegerOp::Min => a.min(x[1], signed),
        IntegerOp::Max => a.max(x[1], signed),
        IntegerOp::AbsDiff => a.max(x[1], signed) - a.min(x[1], signed),
        IntegerOp::Dot4 => dot::product(dot::Packed { bits: 8, signed }, a, x[1], x[2]),
    }]
}

fn with_carry<'b>(intrinsic: &'static str, ty: Type, x: &[Value<'b>]) -> Values<'b> {
    let first = x[0].apply(intrinsic, &[x[1]]);
    let second = first.field(0).apply(intrinsic, &[x[2].resize(ty, false)]);
    smallvec![second.field(0), first.field(1) | second.field(1)]
}

fn mul<'b>(part: Product, ty: Type, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    let widen = |x: Value<'b>| x.resize(ty.doubled(), ty.is_signed());
    match part {
        Product::Lo => a * b,
        Product::Wide => widen(a) * widen(b),
        Product::Hi => ((widen(a) * widen(b)) >> i64::from(ty.bits())).resize(ty, false),
    }
}

fn mul24<'b>(part: Product, signed: bool, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    let low24 = |x: Value<'b>| (x << 8).shift_right(8, signed).resize(Type::B64, signed);
    let product = low24(a) * low24(b);
    if part == Product::Hi {
        product >> 16
    } else {
        product
    }
    .resize(Type::B32, false)
}

/// The divisor, or 1 where LLVM's division is undefined. PTX leaves the result of a division by
/// zero open, and `MIN / 1` is also the wrapped `MIN / -1`.
fn safe_divisor<'b>(ty: Type, dividend: Value<'b>, divisor: Value<'b>) -> Value<'b> {
    if !ty.is_signed() {
        return divisor.max(1, false);
    }
    let overflows = dividend.eq(i64::MIN >> (64 - ty.bits())) & divisor.eq(-1);
    (divisor.eq(0) | overflows).select(divisor.like(1), divisor)
}
