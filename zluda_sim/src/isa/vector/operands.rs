//! The steps around an operation: those that bring its inputs into registers, and those that
//! finish its result. An operand without modifiers needs none.

use super::operation::{Denormals, Operation, Slots, op};
use crate::{
    float::{F16, Float},
    isa::{
        block::Step,
        decoder::{Decoded, Decoder},
        syntax::{Operand, Place},
        value::{Type, Value},
    },
    machine::{RegisterSpan, Row, Sreg, Vreg},
};

/// Temporaries 0 to 2 hold inputs.
pub const RESULT: Vreg = Vreg::temporary(3);
pub const SECOND_RESULT: Vreg = Vreg::temporary(4);
/// Holds the first result of a dual instruction while the second operation reads the old value.
pub const POSTPONED: Vreg = Vreg::temporary(5);

#[derive(Clone, Copy)]
pub struct Input {
    pub operand: Operand,
    pub of: Type,
    /// Takes the high half, whatever the operand's text says.
    pub high: bool,
    pub denormals: Denormals,
}

impl Input {
    /// The register that holds the finished input: the operand itself, or `temporary`.
    pub fn prepare(self, temporary: Vreg, decoder: &mut Decoder) -> Decoded<Vreg> {
        let register = self.fetch(temporary, decoder)?;
        self.modify(register, temporary, decoder)
    }

    pub fn fetch(self, temporary: Vreg, decoder: &mut Decoder) -> Decoded<Vreg> {
        let Place::Vector {
            number,
            count,
            high,
        } = self.operand.place
        else {
            return self.broadcast(temporary, decoder);
        };
        let high = high || self.high;
        if count != self.of.registers() || (high && !self.of.is_half()) {
            return Err(decoder.refuse("a register of this size"));
        }
        decoder.block.reads(if self.of.is_half() {
            RegisterSpan::half(number, high)
        } else {
            RegisterSpan::vectors(number, count)
        });
        let register = Vreg::numbered(number);
        Ok(if high {
            apply(op(|a: u32| a >> 16), temporary, &[register], decoder)
        } else {
            register
        })
    }

    pub fn broadcast(self, temporary: Vreg, decoder: &mut Decoder) -> Decoded<Vreg> {
        let uniform = decoder.uniform(self.operand.place, self.of)?;
        if self.high && !self.of.is_half() {
            return Err(decoder.refuse("the modifier `op_sel`"));
        }
        let (shift, wide) = (if self.high { 16 } else { 0 }, self.of.is_wide());
        decoder.push(Step::vectorised(
            #[inline(always)]
            move |wave, _| {
                *wave.row_mut(temporary) = Row::splat(uniform.word(wave) >> shift);
                if wide {
                    *wave.row_mut(temporary.plus(1)) =
                        Row::splat((uniform.pair(wave) >> 32) as u32);
                }
                Ok(())
            },
        ));
        Ok(temporary)
    }

    /// Applies the sign modifiers and the denormal mode.
    pub fn modify(
        self,
        mut register: Vreg,
        temporary: Vreg,
        decoder: &mut Decoder,
    ) -> Decoded<Vreg> {
        let Operand {
            negate, absolute, ..
        } = self.operand;
        if negate || absolute {
            let sign = Adjustment::Sign { negate, absolute }.of(self.of);
            let sign = sign.ok_or_else(|| decoder.refuse("a sign modifier on an integer"))?;
            register = apply(sign, temporary, &[register], decoder);
        }
        let by_mode = decoder.block.mode.flushes_inputs(self.of == Type::F32);
        if let Some(flush) = flush(self.of, self.denormals, by_mode) {
            register = apply(flush, temporary, &[register], decoder);
        }
        Ok(register)
    }
}

/// Adds one step, and returns `output`.
pub fn apply(operation: Operation, output: Vreg, inputs: &[Vreg], decoder: &mut Decoder) -> Vreg {
    decoder.push(operation.step(Slots::new(output, inputs)));
    output
}

/// Adds an operation and what finishes its result.
pub fn compute(operation: &Operation, slots: Slots, decoder: &mut Decoder) {
    decoder.push(operation.step(slots));
    let Some(of) = operation.output else { return };
    let by_mode = decoder.block.mode.flushes_results(of == Type::F32);
    let clamp = operation.clamps.then(|| Adjustment::Clamp.of(of)).flatten();
    for adjustment in flush(of, operation.output_denormals, by_mode)
        .into_iter()
        .chain(clamp)
    {
        apply(adjustment, slots.output, &[slots.output], decoder);
    }
}

/// Lets the steps that `emit` adds write the lanes in [`Sreg::TEMPORARY`], instead of those in EXEC.
pub fn in_chosen_lanes<T>(decoder: &mut Decoder, emit: impl FnOnce(&mut Decoder) -> T) -> T {
    let half = decoder.block.pass.half();
    decoder.act(move |wave| wave.active = Sreg::TEMPORARY.plus(half));
    let outcome = emit(decoder);
    decoder.act(move |wave| wave.active = Sreg::EXEC.plus(half));
    outcome
}

/// Moves the 16-bit `value` into one half of `register`, and keeps the other half.
pub fn write_half(register: Vreg, high: bool, value: Vreg, decoder: &mut Decoder) {
    let merge = if high {
        op(|old: u32, new: u32| (old & 0xffff) | (new << 16))
    } else {
        op(|old: u32, new: u32| (old & 0xffff_0000) | (new & 0xffff))
    };
    apply(merge, register, &[register, value], decoder);
}

/// Puts two 16-bit values side by side.
pub fn join_halves(output: Vreg, halves: [Vreg; 2], decoder: &mut Decoder) -> Vreg {
    apply(
        op(|low: u32, high: u32| (low & 0xffff) | (high << 16)),
        output,
        &halves,
        decoder,
    )
}

pub fn copy(output: Vreg, input: Vreg, decoder: &mut Decoder) {
    apply(op(|a: u32| a), output, &[input], decoder);
}

fn flush(of: Type, denormals: Denormals, by_mode: bool) -> Option<Operation> {
    let flushes = denormals == Denormals::Flushed || (denormals == Denormals::ByMode && by_mode);
    flushes.then(|| Adjustment::Flush.of(of))?
}

#[derive(Clone, Copy)]
enum Adjustment {
    Sign { negate: bool, absolute: bool },
    Flush,
    Clamp,
}

impl Adjustment {
    /// `None` for an integer type.
    fn of(self, of: Type) -> Option<Operation> {
        match of {
            Type::F16 => Some(self.operation::<F16>()),
            Type::F32 => Some(self.operation::<f32>()),
            Type::F64 => Some(self.operation::<f64>()),
            _ => None,
        }
    }

    fn operation<F: Float + Value>(self) -> Operation {
        match self {
            Self::Sign { negate, absolute } => {
                let (cleared, flipped) =
                    (F::SIGN * u64::from(absolute), F::SIGN * u64::from(negate));
                op(move |a: F| F::from_encoding((a.encoding() & !cleared) ^ flipped))
            }
            Self::Flush => op(F::flushed),
            // Encodings without a sign are ordered as their values are.
            Self::Clamp => op(|a: F| {
                let limited = a.encoding().min(F::nearest(1.0).encoding());
                F::from_encoding(if a.negative() || a.nan() { 0 } else { limited })
            }),
        }
    }
}
