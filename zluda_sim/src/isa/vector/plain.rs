//! The ordinary form: one result from up to three inputs. Also two of them in one instruction.

use super::{
    dpp::Dpp,
    operands::{self, Input, POSTPONED, RESULT},
    operation::{Operation, Slots},
};
use crate::{
    isa::{
        block::{BlockBuilder, Pass},
        decoder::{Decoded, Decoder},
        syntax::{Instruction, Operand, Place},
        value::Type,
    },
    machine::{RegisterSpan, Sreg, Vreg},
};

pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    let modern = name.replace("_legacy", "");
    let mut operation = super::find(&modern, decoder)?;
    // What Vega added keeps the high half, and so does what it changed but for the legacy form.
    let is_older = modern != name || (operation.inputs.len() < 3 && !name.ends_with("nc_i16"));
    operation.clears_high_half = is_older && decoder.block.architecture.clears_high_halves;
    emit(&operation, implied_destination(name), None, decoder)
}

pub fn implied_destination(name: &str) -> Option<Sreg> {
    name.starts_with("cmpx_").then_some(Sreg::EXEC)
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
    slots.mask_out = mask_destination(operation, mask_out, decoder)?;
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
    slots.mask_in = mask_source(operation, decoder)?;

    let target = match (destination, operation.output) {
        (Some(operand), Some(of)) => {
            let to_high = high[values.len()];
            let is_whole = of.is_half() && operation.clears_high_half && !to_high;
            Some(Target::new(
                operand,
                if is_whole { Type::B32 } else { of },
                to_high,
                decoder,
            )?)
        }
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

/// Takes the lane mask that `operation` writes, unless that is `implied`.
pub fn mask_destination(
    operation: &Operation,
    implied: Option<Sreg>,
    decoder: &mut Decoder,
) -> Decoded<Sreg> {
    let register = match implied {
        _ if !operation.writes_mask => return Ok(Sreg::SINK),
        Some(register) => register,
        None => decoder.scalar_destination(decoder.mask_registers())?,
    };
    Ok(match decoder.block.pass {
        Pass::Only => register,
        Pass::Lower => {
            decoder.block.postponed_mask = Some(register);
            Sreg::POSTPONED
        }
        Pass::Upper => register.plus(1),
    })
}

/// Takes the lane mask that `operation` reads, which is VCC if no operand is left for it.
pub fn mask_source(operation: &Operation, decoder: &mut Decoder) -> Decoded<Sreg> {
    if operation.values().len() == operation.inputs.len() {
        return Ok(Sreg::ZERO);
    }
    let operand = (decoder.operands_left() > 0).then(|| decoder.place());
    let register = match operand.transpose()? {
        None => Sreg::VCC,
        Some(Place::Scalar { register, count }) if count == decoder.mask_registers() => register,
        Some(Place::Null | Place::Integer(0)) => Sreg::ZERO,
        _ => return Err(decoder.refuse_operand()),
    };
    let register = register.plus(decoder.block.pass.half());
    decoder.block.reads(RegisterSpan::scalars(register, 1));
    Ok(register)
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
