//! Comparisons and classification.

use inkwell::{FloatPredicate as Float, IntPredicate as Int};

use super::{Value, convert::at_least_single};
use crate::ir::{Comparison, FloatClass, Type};

pub fn compare<'b>(comparison: Comparison, ty: Type, a: Value<'b>, b: Value<'b>) -> Value<'b> {
    if ty == Type::BF16 {
        return compare(
            comparison,
            Type::F32,
            at_least_single(ty, a),
            at_least_single(ty, b),
        );
    }
    let (float, signed, unsigned) = match comparison {
        Comparison::Eq => (Float::OEQ, Int::EQ, Int::EQ),
        Comparison::Ne => (Float::ONE, Int::NE, Int::NE),
        Comparison::Lt => (Float::OLT, Int::SLT, Int::ULT),
        Comparison::Le => (Float::OLE, Int::SLE, Int::ULE),
        Comparison::Gt => (Float::OGT, Int::SGT, Int::UGT),
        Comparison::Ge => (Float::OGE, Int::SGE, Int::UGE),
        Comparison::Equ => return a.compare_floats(Float::UEQ, b),
        Comparison::Neu => return a.compare_floats(Float::UNE, b),
        Comparison::Ltu => return a.compare_floats(Float::ULT, b),
        Comparison::Leu => return a.compare_floats(Float::ULE, b),
        Comparison::Gtu => return a.compare_floats(Float::UGT, b),
        Comparison::Geu => return a.compare_floats(Float::UGE, b),
        Comparison::Num => return a.compare_floats(Float::ORD, b),
        Comparison::Nan => return a.compare_floats(Float::UNO, b),
    };
    if ty.is_float() {
        a.compare_floats(float, b)
    } else {
        a.compare_integers(if ty.is_signed() { signed } else { unsigned }, b)
    }
}

pub fn classify(class: FloatClass, value: Value) -> Value {
    // The bits of `llvm.is.fpclass`, for both signs.
    const NAN: u32 = 0x003;
    const INFINITE: u32 = 0x204;
    const NORMAL: u32 = 0x108;
    const SUBNORMAL: u32 = 0x090;
    const ZERO: u32 = 0x060;
    let mask = match class {
        FloatClass::Finite => NORMAL | SUBNORMAL | ZERO,
        FloatClass::Infinite => INFINITE,
        FloatClass::Number => INFINITE | NORMAL | SUBNORMAL | ZERO,
        FloatClass::NotANumber => NAN,
        FloatClass::Normal => NORMAL | ZERO,
        FloatClass::Subnormal => SUBNORMAL,
    };
    value.apply("llvm.is.fpclass", &[value.builder.u32(mask)])
}
