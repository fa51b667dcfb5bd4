//! Turns a function of one lane into a step over a whole wave.

use crate::{
    isa::{
        block::Step,
        value::{Arguments, Function, Outcome, Type, Value},
    },
    machine::{LANES, LaneMask, Row, Sreg, Vreg, Wave, lane_bit},
};

/// The registers of one use of an operation. A 16-bit value sits in the low half of a register,
/// and a 16-bit result overwrites a whole one.
#[derive(Clone, Copy)]
pub struct Slots {
    pub inputs: [Vreg; 3],
    pub output: Vreg,
    pub mask_in: Sreg,
    pub mask_out: Sreg,
}

impl Slots {
    pub fn new(output: Vreg, inputs: &[Vreg]) -> Self {
        let inputs = std::array::from_fn(|index| inputs.get(index).copied().unwrap_or(output));
        Self {
            inputs,
            output,
            mask_in: Sreg::VCC,
            mask_out: Sreg::SINK,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Denormals {
    ByMode,
    Kept,
    Flushed,
}

pub struct Operation {
    pub inputs: &'static [Type],
    pub output: Option<Type>,
    pub writes_mask: bool,
    /// The destination is the last input too.
    pub accumulates: bool,
    /// A 16-bit result takes a whole register.
    pub clears_high_half: bool,
    /// The result is limited to the range from 0 to 1.
    pub clamps: bool,
    pub input_denormals: [Denormals; 3],
    pub output_denormals: Denormals,
    bind: Box<dyn Fn(Slots) -> Step>,
}

/// The operation that applies `function` to each active lane. A `bool` is a bit of a lane mask.
pub fn op<S, F: Function<S>>(function: F) -> Operation {
    let bind = move |slots: Slots| {
        Step::vectorised(
            #[inline(always)]
            move |wave, _| {
                run(function, &slots, wave);
                Ok(())
            },
        )
    };
    Operation {
        inputs: F::INPUTS,
        output: F::Output::VALUE,
        writes_mask: F::Output::FLAG,
        accumulates: false,
        clears_high_half: false,
        clamps: false,
        input_denormals: [Denormals::ByMode; 3],
        output_denormals: Denormals::ByMode,
        bind: Box::new(bind),
    }
}

impl Operation {
    pub fn step(&self, slots: Slots) -> Step {
        (self.bind)(slots)
    }

    pub fn accumulating(self) -> Self {
        Self {
            accumulates: true,
            ..self
        }
    }

    pub fn clamped(self) -> Self {
        Self {
            clamps: true,
            ..self
        }
    }

    pub fn denormals(self, input_denormals: [Denormals; 3], output_denormals: Denormals) -> Self {
        Self {
            input_denormals,
            output_denormals,
            ..self
        }
    }

    pub fn keeping_denormals(self) -> Self {
        self.denormals([Denormals::Kept; 3], Denormals::Kept)
    }

    /// The types of the inputs that are not flags.
    pub fn values(&self) -> &'static [Type] {
        self.inputs
            .strip_suffix(&[Type::Flag])
            .unwrap_or(self.inputs)
    }
}

struct Lane<'a> {
    /// The low and the high word of each input.
    rows: [[&'a Row; 2]; 3],
    mask: LaneMask,
    lane: usize,
}

impl Arguments for Lane<'_> {
    #[inline(always)]
    fn get<V: Value>(&self, position: usize) -> V {
        if matches!(V::TYPE, Type::Flag) {
            return V::from_register((self.mask & lane_bit(self.lane)).into());
        }
        let [low, high] = self.rows[position];
        let high = if V::TYPE.is_wide() {
            high.0[self.lane]
        } else {
            0
        };
        V::from_register(u64::from(low.0[self.lane]) | (u64::from(high) << 32))
    }
}

#[inline(always)]
fn input<'a>(wave: &'a Wave, of: Option<&Type>, register: Vreg) -> [&'a Row; 2] {
    match of {
        None | Some(Type::Flag) => [&Row::ZERO; 2],
        Some(wide) if wide.is_wide() => [wave.row(register), wave.row(register.plus(1))],
        Some(_) => [wave.row(register); 2],
    }
}

/// Computes all lanes, active or not, which is what lets the loop vectorise.
#[inline(always)]
fn run<S, F: Function<S>>(function: F, slots: &Slots, wave: &mut Wave) {
    let rows = [
        input(wave, F::INPUTS.first(), slots.inputs[0]),
        input(wave, F::INPUTS.get(1), slots.inputs[1]),
        input(wave, F::INPUTS.get(2), slots.inputs[2]),
    ];
    let mask = wave.scalar(slots.mask_in);
    let (mut low, mut high, mut flags) = (Row::ZERO, Row::ZERO, 0);
    for lane in 0..LANES {
        let (value, flag) = function.apply(Lane { rows, mask, lane }).split();
        (low.0[lane], high.0[lane]) = (value as u32, (value >> 32) as u32);
        flags |= lane_bit(lane) & LaneMask::from(flag).wrapping_neg();
    }
    if const { F::Output::VALUE.is_some() } {
        wave.write(slots.output, &low);
    }
    if const { matches!(F::Output::VALUE, Some(Type::U64 | Type::I64 | Type::F64)) } {
        wave.write(slots.output.plus(1), &high);
    }
    if F::Output::FLAG {
        wave.set_scalar(slots.mask_out, flags & wave.exec());
    }
}
