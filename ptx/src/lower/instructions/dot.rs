//! Dot products of packed integers.

use super::{Decoder, integer};
use crate::{
    Result,
    ir::{
        BitOp, IntegerOp, Op, Operand, Product,
        Type::{self, B32, S32, U32},
    },
};

pub fn dp4a(d: &mut Decoder) -> Result<()> {
    let types = types(d)?;
    if types[0] == types[1] {
        return d.plain(Op::Integer(IntegerOp::Dot4, types[0]));
    }
    // An unsigned byte is itself with the top bit flipped, taken as signed, less -128.
    d.computed(B32, &[B32; 3], |b, x| {
        let [unsigned, signed] = match types[0] {
            U32 => [x[0], x[1]],
            _ => [x[1], x[0]],
        };
        let (dot, top_bits) = (
            Op::Integer(IntegerOp::Dot4, S32),
            Operand::Immediate(0x8080_8080),
        );
        let flipped = b.value(Op::Bits(BitOp::Xor, B32), [unsigned, top_bits]);
        let sum = b.value(dot.clone(), [flipped, signed, x[2]]);
        let bias = b.value(dot, [top_bits, signed, Operand::Immediate(0)]);
        b.value(Op::Integer(IntegerOp::Sub, S32), [sum, bias])
    })
}

pub fn dp2a(d: &mut Decoder) -> Result<()> {
    let first_byte = if integer::half(d)? == Product::Hi {
        2
    } else {
        0
    };
    let types = types(d)?;
    d.computed(B32, &[B32; 3], |b, x| {
        (0..2).fold(x[2], |sum, i| {
            let factors = [(0, i, 16), (1, first_byte + i, 8)].map(|(side, index, bits)| {
                let [position, length] = [index * bits, bits].map(Operand::Immediate);
                b.value(
                    Op::Bits(BitOp::Bfe, types[side]),
                    [x[side], position, length],
                )
            });
            let product = b.value(Op::Integer(IntegerOp::Mul(Product::Lo), S32), factors);
            b.value(Op::Integer(IntegerOp::Add, S32), [sum, product])
        })
    })
}

fn types(d: &mut Decoder) -> Result<[Type; 2]> {
    Ok([d.modifiers.ty(&[U32, S32])?, d.modifiers.ty(&[U32, S32])?])
}
