//! Floating-point arithmetic on scalar registers. It borrows the vector unit's operations, and runs
//! them in lane 0 whatever EXEC says.

use super::{
    operands::{self, Input, RESULT},
    operation::Slots,
};
use crate::{
    isa::{
        decoder::{Decoded, Decoder},
        syntax::{Operand, Place},
    },
    machine::{Sreg, Vreg},
};

/// `name` lacks the `s_` or the `v_s_`.
pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    let high = name == "cvt_hi_f32_f16";
    let operation = super::find(if high { "cvt_f32_f16" } else { name }, decoder)?;
    let destination = operation.output.map(|_| decoder.scalar_destination(1));
    let destination = destination.transpose()?;

    let mut inputs = Vec::new();
    for (position, &of) in operation.values().iter().enumerate() {
        let operand = match destination {
            Some(register) if operation.accumulates && position == 2 => {
                Operand::plain(Place::Scalar { register, count: 1 })
            }
            _ => decoder.operand()?,
        };
        let denormals = operation.input_denormals[position];
        let input = Input {
            operand,
            of,
            high,
            denormals,
        };
        inputs.push((input, input.broadcast(Vreg::temporary(position), decoder)?));
    }

    decoder.act(|wave| wave.set_scalar(Sreg::TEMPORARY, 1));
    operands::in_chosen_lanes(decoder, |decoder| {
        let mut slots = Slots::new(RESULT, &[]);
        for (slot, (input, register)) in slots.inputs.iter_mut().zip(inputs) {
            *slot = input.modify(register, register, decoder)?;
        }
        operands::compute(&operation, slots, decoder);
        Ok(())
    })?;
    match destination {
        Some(register) => decoder.act(move |wave| wave.set_scalar(register, wave.row(RESULT).0[0])),
        None => decoder.act(|wave| wave.scc = wave.scalar(Sreg::SINK) != 0),
    }
    Ok(())
}
