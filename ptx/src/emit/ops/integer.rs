//! Integer arithmetic.

use inkwell::{IntPredicate, values::InstructionOpcode as Opcode};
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
        IntegerOp::Div if signed => divide_signed([Opcode::SDiv, Opcode::UDiv], a, x[1], a ^ x[1]),
        IntegerOp::Rem if signed => divide_signed([Opcode::SRem, Opcode::URem], a, x[1], a),
        IntegerOp::Div => divide_unsigned(Opcode::UDiv, a, x[1]),
        IntegerOp::Rem => divide_unsigned(Opcode::URem, a, x[1]),
        IntegerOp::Abs => magnitude(a),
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

fn magnitude(value: Value) -> Value {
    value.apply("llvm.abs", &[value.builder.bool(false)])
}

/// LLVM's division by zero is undefined, whereas PTX leaves only its result open.
fn divide_unsigned<'b>(opcode: Opcode, dividend: Value<'b>, divisor: Value<'b>) -> Value<'b> {
    dividend.binary(opcode, divisor.max(1, false))
}

/// Divides magnitudes, as the back end would, and gives the result the sign of `sign`. That needs no
/// guard against `MIN / -1`, which would make the divisor vary with the dividend.
fn divide_signed<'b>(
    [signed, unsigned]: [Opcode; 2],
    dividend: Value<'b>,
    divisor: Value<'b>,
    sign: Value<'b>,
) -> Value<'b> {
    // A positive constant has a shorter sequence of its own.
    if divisor.compare_integers(IntPredicate::SGT, 0).as_constant() == Some(1) {
        return dividend.binary(signed, divisor);
    }
    let negative = sign.is_negative().select(sign.like(-1), 0);
    (divide_unsigned(unsigned, magnitude(dividend), magnitude(divisor)) ^ negative) - negative
}
