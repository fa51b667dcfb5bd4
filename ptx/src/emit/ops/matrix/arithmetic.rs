//! The sum that gives one element of a product. It is kept as an `s32`, an `f32` or an `f64`.

use inkwell::values::InstructionOpcode as Opcode;

use crate::{
    emit::{
        ops::{dot, float, movement},
        value::{Value, Values},
    },
    ir::{Accumulation, Element, FloatOp, MatrixProduct, Type},
};

/// The registers of A or B in a type that [`accumulate`] takes. Converting a lane's own elements
/// is much less work than converting all that it gathers.
pub fn prepare<'b>(element: Element, registers: &[Value<'b>]) -> (Element, Values<'b>) {
    let registers = registers.iter().copied();
    match element {
        Element::E4M3 | Element::E5M2 => {
            let pairs = registers.flat_map(|bytes| [bytes, bytes >> 16]);
            (Element::F16, pairs.map(|x| halves(element, x)).collect())
        }
        Element::TF32 => (Element::F32, registers.map(|x| x & !0x1fff).collect()),
        _ => (element, registers.collect()),
    }
}

/// The two 8-bit floats in the low bits of `pair`, exactly, as halves.
fn halves(element: Element, pair: Value) -> Value {
    let spread = ((pair & 0xff) << 8) | ((pair & 0xff00) << 16);
    if element == Element::E5M2 {
        return spread;
    }
    // In a half's fields the same bits mean 2⁻⁸ of the value, subnormals included. Only a NaN
    // carries into the exponent's top bit.
    let magnitudes = (spread & 0x7f00_7f00) >> 1;
    let nans = (magnitudes + 0x0080_0080) & 0x4000_4000;
    let scaled = (spread & 0x8000_8000) | magnitudes | nans;
    let halves: Values = movement::unpack(scaled, Type::B32, 2)
        .into_iter()
        .map(|half| (half.reinterpret(Type::F16) * 256.0).bits(Type::F16))
        .collect();
    movement::pack(pair.builder, Type::B32, &halves)
}

/// The sum before any product is added. `c` has the element of C in its low bits.
pub fn start(product: MatrixProduct, c: Value) -> Value {
    match product.accumulation {
        // The products alone cannot overflow, so C comes last.
        Accumulation::Saturating => c.builder.u32(0),
        _ => widen(product.c, c),
    }
}

/// The element of D, in the low bits.
pub fn finish<'b>(product: MatrixProduct, sum: Value<'b>, c: Value<'b>) -> Value<'b> {
    match (product.accumulation, product.d) {
        (Accumulation::Saturating, _) => sum.apply("llvm.sadd.sat", &[c]),
        (_, Element::F16) => {
            let half = sum.cast(Opcode::FPTrunc, sum.builder.ty(Type::F16));
            half.bits(Type::F16)
        }
        _ => sum,
    }
}

/// Adds the products of the first `run` elements of `a` and `b`. Integers always fill them.
pub fn accumulate<'b>(
    accumulation: Accumulation,
    sum: Value<'b>,
    [a, b]: [Value<'b>; 2],
    [a_element, b_element]: [Element; 2],
    run: u32,
) -> Value<'b> {
    match accumulation {
        Accumulation::CountAnd => sum + (a & b).apply("llvm.ctpop", &[]),
        Accumulation::CountXor => sum + (a ^ b).apply("llvm.ctpop", &[]),
        Accumulation::Wrapping | Accumulation::Saturating => match (a_element, b_element) {
            _ if a_element == b_element => dot(a_element, a, b, sum),
            (Element::S4 | Element::S8, _) => mixed_dot(a_element, a, b, sum),
            _ => mixed_dot(b_element, b, a, sum),
        },
        Accumulation::Float(rounding) => (0..run).fold(sum, |sum, index| {
            let shift = i64::from(index * a_element.bits());
            let terms = [
                widen(a_element, a >> shift),
                widen(b_element, b >> shift),
                sum,
            ];
            let ty = match a_element {
                Element::F64 => Type::F64,
                _ => Type::F32,
            };
            float::emit(FloatOp::Fma(rounding), ty, &terms)
        }),
    }
}

fn dot<'b>(element: Element, a: Value<'b>, b: Value<'b>, sum: Value<'b>) -> Value<'b> {
    let of = dot::Packed {
        bits: element.bits().into(),
        signed: matches!(element, Element::S4 | Element::S8),
    };
    dot::product(of, a, b, sum)
}

/// Not every GPU family mixes signs. An unsigned byte with its top bit flipped is 128 less as a
/// signed one, and the top bit alone is -128.
fn mixed_dot<'b>(
    element: Element,
    signed: Value<'b>,
    unsigned: Value<'b>,
    sum: Value<'b>,
) -> Value<'b> {
    let builder = sum.builder;
    let top_bits = builder.u32(match element {
        Element::S4 => 0x8888_8888,
        _ => 0x8080_8080,
    });
    dot(element, signed, unsigned ^ top_bits, sum) - dot(element, signed, top_bits, builder.u32(0))
}

/// The element in the low bits of `register`, exactly, in the type of the sum.
fn widen(element: Element, register: Value) -> Value {
    match element {
        Element::F16 => {
            let half = register.resize(Type::B16, false).reinterpret(Type::F16);
            half.cast(Opcode::FPExt, register.builder.ty(Type::F32))
        }
        Element::BF16 => (register << 16).reinterpret(Type::F32),
        _ => register.reinterpret(element.register()),
    }
}
