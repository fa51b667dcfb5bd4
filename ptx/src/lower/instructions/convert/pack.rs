//! `cvt.pack`, which shifts two saturated integers into a register.

use crate::{
    Result,
    ir::{
        BitOp, Op, Operand,
        Type::{B32, S32, U32},
    },
    lower::{decoder::Decoder, instructions::integer::clamp, operands::Width},
};

pub fn pack(d: &mut Decoder) -> Result<()> {
    let element = d
        .modifiers
        .take_with(|word| match word.split_at_checked(1)? {
            (sign @ ("u" | "s"), bits @ ("2" | "4" | "8" | "16")) => {
                Some((bits.parse().ok()?, sign == "s"))
            }
            _ => None,
        });
    let (bits, signed): (u32, _) = element.ok_or_else(|| d.modifiers.missing("a type"))?;
    d.modifiers.ty(&[S32])?;
    d.modifiers.require_flag("sat")?;
    let (zero, length) = (Operand::Immediate(0), Operand::Immediate(bits.into()));
    let (result, sources, mut packed) = if bits == 16 {
        let [result, sources @ ..] = d.exactly::<3>()?;
        (result, sources, zero)
    } else {
        d.modifiers.ty(&[B32])?;
        let [result, sources @ .., rest] = d.exactly::<4>()?;
        (
            result,
            sources,
            d.vector_source(rest, B32, 1, Width::AtLeast)?[0],
        )
    };
    for source in sources {
        let value = d.vector_source(source, S32, 1, Width::AtLeast)?[0];
        let b = &mut d.builder();
        let value = clamp(b, S32, value, bits, signed);
        let shifted = b.value(Op::Bits(BitOp::Shl, B32), [packed, length]);
        packed = b.value(Op::Bits(BitOp::Bfi, B32), [value, shifted, zero, length]);
    }
    let result = d.vector_destination(result, U32, 1, Width::AtLeast)?;
    d.builder()
        .push(Op::Move(U32), [result[0].register], [packed]);
    d.commit(&result);
    Ok(())
}
