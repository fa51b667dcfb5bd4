//! The ordinary form: one result from up to three inputs. Also two of them in one instruction.

use super::{
    dpp::Dpp,
    operands::{self, Input, POSTPONED, RESULT},
    operation::{Operation, Slots},
};
use crate::{
    isa::{
        block::BlockBuilder,
        decoder::{Decoded, Decoder},
        syntax::{Instruction, Operand, Place},
        value::Type,
    },
    machine::{RegisterSpan, Sreg, Vreg},
};

pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    let operation = super::find(name, decoder)?;
    let mask_out = name.starts_with("cmpx_").then_some(Sreg::EXEC);
    emit(&operation, mask_out, None, decoder)
}

/// Both halves read their inputs before either writes.
pub fn translate_dual(x: &str, y: &str, block: &mut BlockBuilder) -> Decoded {
    let x_output = Instruction::parse(x)
        .operands
        .first()
        .copied()
        .unwrap_or_default();
    let y_reads_it = Instruction::parse(y).operands.contains(&x_output);
    for (text, output) in [(x, y_reads_it.then_some(POSTPONED)), (y, None)] {
        let mut decoder = Decoder::new(text, block);
        let operation = super::find(
            decoder.mnemonic().trim_start_matches("v_dual_"),
            &mut decoder,
        )?;
        emit(&operation, None, output, &mut decoder)?;
        decoder.finish()?;
    }
    if y_reads_it {
        let mut decoder = Decoder::new(x, block);
        operands::copy(Vreg::numbered(decoder.vgprs(1)?), POSTPONED, &mut decoder);
    }
    Ok(())
}

/// `mask_out` is an implied destination; `output` takes the place of the written one.
pub fn emit(
    operation: &Operation,
    mask_out: Option<Sreg>,
    output: Option<Vreg>,
    decoder: &mut Decoder,
) -> Decoded {
    let high = decoder.switches("op_sel", false);
    let dpp = Dpp::take(decoder);
    if dpp.is_some() && mask_out.is_some() {
        return Err(decoder.refuse("DPP"));
    }

    let destination = operation.output.map(|_| decoder.operand()).transpose()?;
    let mut slots = Slots::new(RESULT, &[]);
    if operation.writes_mask {
        slots.mask_out = mask_out.map_or_else(|| decoder.scalar_destination(1), Ok)?;
    }
    let values = operation.values();
    for (position, &of) in values.iter().enumerate() {
        let operand = match destination {
            Some(accumulator) if operation.accumulates && position == 2 => accumulator,
            _ => decoder.operand()?,
        };
        let denormals = operation.input_denormals[position];
        let input = Input {
            operand,
            of,
            high: high[position],
            denormals,
        };
        let temporary = Vreg::temporary(position);
        let mut register = input.fetch(temporary, decoder)?;
        if let (0, Some(dpp)) = (position, dpp) {
            register = dpp.gather(register, of, temporary, decoder)?;
        }
        slots.inputs[position] = input.modify(register, temporary, decoder)?;
    }
    if values.len() < operation.inputs.len() {
        if decoder.operands_left() > 0 {
            slots.mask_in = mask_source(decoder)?;
        }
        decoder.block.reads(RegisterSpan::scalars(slots.mask_in, 1));
    }

    let target = match (destination, operation.output) {
        (Some(operand), Some(of)) => Some(Target::new(operand, of, high[values.len()], decoder)?),
        _ => None,
    };
    if let Some(Target::Whole(register)) = target {
        slots.output = output.unwrap_or(register);
    }
    Dpp::restricted(dpp, decoder, |decoder| {
        operands::compute(operation, slots, decoder);
        if let Some(Target::Half { register, high }) = target {
            operands::write_half(register, high, RESULT, decoder);
        }
    });
    Ok(())
}

fn mask_source(decoder: &mut Decoder) -> Decoded<Sreg> {
    match decoder.place()? {
        Place::Scalar { register, count: 1 } => Ok(register),
        Place::Null | Place::Integer(0) => Ok(Sreg::ZERO),
        _ => Err(decoder.refuse_operand()),
    }
}

#[derive(Clone, Copy)]
enum Target {
    Whole(Vreg),
    Half { register: Vreg, high: bool },
}

impl Target {
    fn new(operand: Operand, of: Type, selected: bool, decoder: &Decoder) -> Decoded<Self> {
        match operand.place {
            Place::Vector {
                number,
                count: 1,
                high,
            } if of.is_half() => Ok(Self::Half {
                register: Vreg::numbered(number),
                high: high || selected,
            }),
            Place::Vector {
                number,
                count,
                high: false,
            } if count == of.registers() && !selected => Ok(Self::Whole(Vreg::numbered(number))),
            _ => Err(decoder.refuse("a destination of this size")),
        }
    }
}
