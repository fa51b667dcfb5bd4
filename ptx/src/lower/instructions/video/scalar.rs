//! The video instructions that work on one part of each register.

use ptx_parser::ast::{self, OperandKind};

use super::{Decoder, Opcode, Part, Primary, clamp, resize, split_selector, word};
use crate::{
    Result,
    ir::{
        BitOp, IntegerOp, Op, Operand, Product,
        Type::{self, B32, S32, S64, U32, U64},
    },
};

const WHOLE: Part = Part { index: 0, bits: 32 };

pub fn scalar(d: &mut Decoder, opcode: Opcode) -> Result<()> {
    let primary = Primary::take(d, opcode)?;
    let secondary = d.modifiers.take_with(|word| match word {
        "add" => Some(IntegerOp::Add),
        "min" => Some(IntegerOp::Min),
        "max" => Some(IntegerOp::Max),
        _ => None,
    });
    let (result, sources, third) = match d.operands {
        [result, first, second] => (result, [first, second], None),
        _ => {
            let [result, first, second, third] = d.exactly()?;
            (result, [first, second], Some(d.source(third, B32)?))
        }
    };
    let (result, part) = split_part(result)?;
    let (result, merges) = (d.destination(&result, B32)?, part != WHOLE);
    if merges && secondary.is_some() {
        return Err(d.invalid("a second operation gives a whole register"));
    }
    if third.is_none() && (merges || secondary.is_some()) {
        return Err(d.invalid("expected 4 operands, found 3"));
    }
    let x = read_parts(d, sources, primary.sources)?;

    let b = &mut d.builder();
    let mut value = primary.apply(b, S64, part.bits, x);
    if let (Some(op), Some(third)) = (secondary, third) {
        let third = resize(b, S64, primary.result, third);
        value = b.value(Op::Integer(op, S64), [value, third]);
    }
    let value = resize(b, B32, S64, value);
    let value = third.map_or(value, |third| part.insert(b, value, third));
    b.push(Op::Move(B32), [result], [value]);
    Ok(())
}

pub fn vmad(d: &mut Decoder) -> Result<()> {
    // The result's sign follows from the operands, whatever the first type says.
    let [_, types @ ..] = [word(d)?, word(d)?, word(d)?];
    let [plus_one, saturate] = ["po", "sat"].map(|name| d.modifiers.flag(name));
    let scale = d.modifiers.take_with(|word| match word {
        "shr7" => Some(7),
        "shr15" => Some(15),
        _ => None,
    });
    let [result, sources @ ..] = d.exactly::<4>()?;
    let [
        (first, minus_first),
        (second, minus_second),
        (third, minus_third),
    ] = sources.each_ref().map(|source| match source.kind {
        OperandKind::Negated(source) => (source, true),
        _ => (source, false),
    });
    let minus_product = minus_first != minus_second;
    if u8::from(plus_one) + u8::from(minus_product) + u8::from(minus_third) > 1 {
        return Err(d.invalid("`.po`, a negated product and a negated addend exclude each other"));
    }
    let x = read_parts(d, [first, second], types)?;
    let (result, third) = (d.destination(result, B32)?, d.source(third, B32)?);
    let unsigned_product = types == [U32; 2];
    let signed = !unsigned_product || minus_product || minus_third;

    let b = &mut d.builder();
    let mut product = b.value(Op::Integer(IntegerOp::Mul(Product::Lo), S64), x);
    // Only such a product can leave `.s64`, and it saturates all the same from this far out.
    if unsigned_product && saturate {
        let far = Operand::Immediate(1 << 62);
        product = b.value(Op::Integer(IntegerOp::Min, U64), [product, far]);
    }
    let third = resize(b, S64, if signed { S32 } else { U32 }, third);
    let (op, terms) = match (minus_product, minus_third) {
        (true, _) => (IntegerOp::Sub, [third, product]),
        (_, true) => (IntegerOp::Sub, [product, third]),
        _ => (IntegerOp::Add, [product, third]),
    };
    let sum = b.value(Op::Integer(op, S64), terms);
    let [one, scale] = [plus_one.into(), scale.unwrap_or(0)].map(Operand::Immediate);
    let sum = b.value(Op::Integer(IntegerOp::Add, S64), [sum, one]);
    let mut value = b.value(Op::Bits(BitOp::Shr, S64), [sum, scale]);
    if saturate {
        value = clamp(b, S64, value, 32, signed);
    }
    let value = resize(b, B32, S64, value);
    b.push(Op::Move(B32), [result], [value]);
    Ok(())
}

fn split_part<'a>(operand: &ast::Operand<'a>) -> Result<(ast::Operand<'a>, Part)> {
    let (operand, part) = split_selector(operand, |bits, numbers| match numbers[..] {
        [index] if index * bits < 32 => Some(Part { index, bits }),
        _ => None,
    })?;
    Ok((operand, part.unwrap_or(WHOLE)))
}

/// The selected parts of the sources, as `.s64`.
fn read_parts(
    d: &mut Decoder,
    sources: [&ast::Operand; 2],
    types: [Type; 2],
) -> Result<[Operand; 2]> {
    let mut read = |source, ty| {
        let (source, part) = split_part(source)?;
        let register = d.source(&source, B32)?;
        let b = &mut d.builder();
        let value = part.extract(b, ty, register);
        Result::<_>::Ok(resize(b, S64, ty, value))
    };
    Ok([read(sources[0], types[0])?, read(sources[1], types[1])?])
}
