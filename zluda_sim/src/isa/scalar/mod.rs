//! The scalar unit's instructions, but for its loads and its floating-point arithmetic.

mod arithmetic;
mod control;
mod hardware;
mod wait;

use super::{
    block::Step,
    decoder::{Decoded, Decoder, Uniform},
    value::{Arguments, Function, Outcome, Type, Value},
};
use crate::machine::{RegisterSpan, Sreg, Wave};

/// `name` lacks the `s_`.
pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    if let Some((logic, width)) = name.split_once("_saveexec_") {
        return change_exec(logic, width, true, decoder);
    }
    if let Some((logic, width)) = name.split_once("_wrexec_") {
        return change_exec(logic, width, false, decoder);
    }
    if let Some(operation) = arithmetic::find(name) {
        return operation.translate(decoder);
    }
    control::translate(name, decoder)
        .or_else(|| wait::translate(name, decoder))
        .or_else(|| hardware::translate(name, decoder))
        .unwrap_or_else(|| Err(decoder.unknown()))
}

/// The destination gets the old EXEC or the new one.
fn change_exec(logic: &str, width: &str, saves_old: bool, decoder: &mut Decoder) -> Decoded {
    let logic = arithmetic::Logic::named(logic).ok_or_else(|| decoder.unknown())?;
    let of = if width == "b64" { Type::U64 } else { Type::B32 };
    let saved = decoder.scalar_destination(of.registers())?;
    let source = decoder.scalar_source(of)?;
    if of.is_wide() {
        decoder.act(move |wave| {
            let old = wave.scalar_pair(Sreg::EXEC);
            let new = logic.of(source.pair(wave), old);
            wave.set_scalar_pair(Sreg::EXEC, new);
            wave.set_scalar_pair(saved, if saves_old { old } else { new });
            wave.scc = new != 0;
        });
    } else {
        decoder.act(move |wave| {
            let old = wave.exec();
            let new = logic.of(source.word(wave).into(), old.into()) as u32;
            wave.set_scalar(Sreg::EXEC, new);
            wave.set_scalar(saved, if saves_old { old } else { new });
            wave.scc = new != 0;
        });
    }
    Ok(())
}

type Inputs = [Uniform; 2];

/// A function of scalar registers, in which a `bool` stands for SCC.
struct Operation {
    inputs: &'static [Type],
    output: Option<Type>,
    /// The destination is the first input too.
    in_place: bool,
    /// The last operand is 16 bits of the instruction, to be sign-extended.
    short_immediate: bool,
    bind: Box<dyn Fn(Inputs, Sreg) -> Step>,
}

impl Arguments for (&Wave, &Inputs) {
    #[inline(always)]
    fn get<V: Value>(&self, position: usize) -> V {
        let (wave, inputs) = *self;
        V::from_register(match V::TYPE {
            Type::Flag => wave.scc.into(),
            wide if wide.is_wide() => inputs[position].pair(wave),
            _ => inputs[position].word(wave).into(),
        })
    }
}

impl Operation {
    fn of<S, F: Function<S>>(function: F) -> Self {
        let bind = move |inputs: Inputs, output| {
            Step::new(move |wave, _| {
                let (value, flag) = function.apply((&*wave, &inputs)).split();
                match F::Output::VALUE {
                    Some(wide) if wide.is_wide() => wave.set_scalar_pair(output, value),
                    Some(_) => wave.set_scalar(output, value as u32),
                    None => {}
                }
                if F::Output::FLAG {
                    wave.scc = flag;
                }
                Ok(())
            })
        };
        Self {
            inputs: F::INPUTS,
            output: F::Output::VALUE,
            in_place: false,
            short_immediate: false,
            bind: Box::new(bind),
        }
    }

    fn in_place(self) -> Self {
        Self {
            in_place: true,
            ..self
        }
    }

    fn short_immediate(self) -> Self {
        Self {
            short_immediate: true,
            ..self
        }
    }

    fn translate(&self, decoder: &mut Decoder) -> Decoded {
        let output = match self.output {
            Some(of) => decoder.scalar_destination(of.registers())?,
            None => Sreg::SINK,
        };
        let mut inputs = [Uniform::constant(0); 2];
        for (position, (input, &of)) in inputs.iter_mut().zip(self.inputs).enumerate() {
            *input = match of {
                Type::Flag => break,
                _ if self.in_place && position == 0 => {
                    decoder
                        .block
                        .reads(RegisterSpan::scalars(output, of.registers()));
                    Uniform::register(output)
                }
                _ if self.short_immediate && decoder.operands_left() == 1 => {
                    Uniform::constant(decoder.immediate()? as i16 as u64)
                }
                _ => decoder.scalar_source(of)?,
            };
        }
        decoder.push((self.bind)(inputs, output));
        Ok(())
    }
}
