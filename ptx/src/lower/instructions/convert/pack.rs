//! `cvt.pack`, which shifts two saturated integers into a register.

use crate::{
    Result,
    ir::{
        BitOp, Op, Operand,
        Type::{B32, S32},
    },
    lower::{decoder::Decoder, instructions::integer::clamp},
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
    if !d.modifiers.flag("sat") {
        return Err(d.modifiers.missing("`.sat`"));
    }
    let sources = match bits {
        16 => &[S32; 2][..],
        _ => &[S32, S32, d.modifiers.ty(&[B32])?],
    };
    d.computed(B32, sources, |b, x| {
        let (zero, length) = (Operand::Immediate(0), Operand::Immediate(bits.into()));
        x[..2]
            .iter()
            .fold(*x.get(2).unwrap_or(&zero), |packed, &value| {
                let value = clamp(b, S32, value, bits, signed);
                let shifted = b.value(Op::Bits(BitOp::Shl, B32), [packed, length]);
                b.value(Op::Bits(BitOp::Bfi, B32), [value, shifted, zero, length])
            })
    })
}
