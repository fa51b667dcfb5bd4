//! The form with sub-dword addressing, up to RDNA 2: each source and the result is a byte, a half or
//! the whole of its register.

use super::{
    operands::{self, Input, RESULT},
    operation::{Slots, op},
    plain,
};
use crate::{
    isa::{
        decoder::{Decoded, Decoder},
        syntax::Place,
    },
    machine::{RegisterSpan, Vreg},
};

/// `name` lacks the `v_` and the `_sdwa`.
pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    let operation = super::find(name, decoder)?;
    if operation.accumulates {
        return Err(decoder.unknown());
    }
    let destination = operation.output.map(|_| decoder.vgprs(1)).transpose()?;
    let mut slots = Slots::new(RESULT, &[]);
    slots.mask_out =
        plain::mask_destination(&operation, plain::implied_destination(name), decoder)?;
    for (position, &of) in operation.values().iter().enumerate() {
        let part = Part::take(&format!("src{position}_sel"), decoder)?;
        let (operand, signed) = decoder.extended_operand()?;
        let input = Input {
            operand,
            of,
            high: false,
            denormals: operation.input_denormals[position],
        };
        let temporary = Vreg::temporary(position);
        let whole = match operand.place {
            Place::Vector {
                number, count: 1, ..
            } => {
                decoder.block.reads(part.span(number, of.is_half()));
                Vreg::numbered(number)
            }
            _ => input.broadcast(temporary, decoder)?,
        };
        let extracted = part.extract(whole, signed, temporary, decoder);
        slots.inputs[position] = input.modify(extracted, temporary, decoder)?;
    }
    slots.mask_in = plain::mask_source(&operation, decoder)?;

    operands::compute(&operation, slots, decoder);
    match destination {
        Some(number) => {
            Part::take("dst_sel", decoder)?.insert(RESULT, Vreg::numbered(number), decoder)
        }
        None => Ok(()),
    }
}

/// Some bits of a register.
#[derive(Clone, Copy)]
struct Part {
    shift: u32,
    bits: u32,
}

impl Part {
    fn take(modifier: &str, decoder: &mut Decoder) -> Decoded<Self> {
        let part = decoder.modifier(modifier, |text| {
            let (bits, index) = match text.split_once('_').unwrap_or((text, "0")) {
                ("BYTE", index) => (8, index),
                ("WORD", index) => (16, index),
                ("DWORD", index) => (32, index),
                _ => return None,
            };
            let shift = bits * index.parse::<u32>().ok()?;
            (shift < 32).then_some(Self { shift, bits })
        });
        part.ok_or_else(|| decoder.refuse(&format!("this `{modifier}`")))
    }

    /// What a source reads of the register `number`.
    fn span(self, number: u16, is_half: bool) -> RegisterSpan {
        match self.bits {
            32 if !is_half => RegisterSpan::vectors(number, 1),
            _ => RegisterSpan::half(number, self.shift >= 16),
        }
    }

    /// The register that holds the part, extended to 32 bits: `whole` itself, or `temporary`.
    fn extract(self, whole: Vreg, signed: bool, temporary: Vreg, decoder: &mut Decoder) -> Vreg {
        let (above, unused) = (32 - self.bits - self.shift, 32 - self.bits);
        let extract = match signed {
            _ if unused == 0 => return whole,
            true => op(move |a: i32| a << above >> unused),
            false => op(move |a: u32| a << above >> unused),
        };
        operands::apply(extract, temporary, &[whole], decoder)
    }

    /// Writes `value` to the part. `dst_unused` says what becomes of the other bits.
    fn insert(self, value: Vreg, register: Vreg, decoder: &mut Decoder) -> Decoded {
        let Self { shift, bits } = self;
        let (unused, mask) = (32 - bits, u32::MAX >> (32 - bits) << shift);
        let insert = decoder.modifier("dst_unused", |others| match others {
            "UNUSED_PAD" => Some(op(move |new: u32| (new << shift) & mask)),
            "UNUSED_SEXT" => Some(op(move |new: i32| new << unused >> unused << shift)),
            "UNUSED_PRESERVE" => Some(op(move |new: u32, old: u32| {
                ((new << shift) & mask) | (old & !mask)
            })),
            _ => None,
        });
        let insert = insert.ok_or_else(|| decoder.refuse("this `dst_unused`"))?;
        operands::apply(insert, register, &[value, register], decoder);
        Ok(())
    }
}
