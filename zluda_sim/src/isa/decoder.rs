//! Hands out an instruction's operands and modifiers, and objects to any that nobody took.

use super::{
    block::{BlockBuilder, Pass, Step},
    syntax::{self, Instruction, Operand, Place},
    value::Type,
};
use crate::{
    float::{F16, Float},
    machine::{Counter, Fault, LANES, RegisterSpan, Sreg, Vreg, Wave},
};

pub type Decoded<T = ()> = Result<T, Fault>;

/// A scalar register or a constant. The one that it is not is zero, so a read needs no branch.
#[derive(Clone, Copy)]
pub struct Uniform {
    register: Sreg,
    constant: u64,
}

impl Uniform {
    pub fn constant(constant: u64) -> Self {
        Self {
            register: Sreg::ZERO,
            constant,
        }
    }

    pub fn register(register: Sreg) -> Self {
        Self {
            register,
            constant: 0,
        }
    }

    #[inline(always)]
    pub fn word(self, wave: &Wave) -> u32 {
        wave.scalar(self.register) | self.constant as u32
    }

    #[inline(always)]
    pub fn pair(self, wave: &Wave) -> u64 {
        wave.scalar_pair(self.register) | self.constant
    }
}

pub struct Decoder<'text, 'block> {
    instruction: Instruction<'text>,
    taken: usize,
    pub block: &'block mut BlockBuilder,
}

impl<'text, 'block> Decoder<'text, 'block> {
    pub fn new(text: &'text str, block: &'block mut BlockBuilder) -> Self {
        Self {
            instruction: Instruction::parse(text),
            taken: 0,
            block,
        }
    }

    pub fn mnemonic(&self) -> &'text str {
        self.instruction.mnemonic
    }

    pub fn unknown(&self) -> Fault {
        Fault::Unsupported(format!(
            "the software GPU has no instruction `{}`",
            self.mnemonic()
        ))
    }

    pub fn refuse(&self, what: &str) -> Fault {
        let mnemonic = self.mnemonic();
        Fault::Unsupported(format!(
            "the software GPU cannot run `{mnemonic}` with {what}"
        ))
    }

    /// Refuses the operand that was taken last.
    pub fn refuse_operand(&self) -> Fault {
        match self.instruction.operands.get(self.taken.wrapping_sub(1)) {
            Some(text) => self.refuse(&format!("the operand `{text}`")),
            None => self.refuse("so few operands"),
        }
    }

    pub fn finish(mut self) -> Decoded {
        if self.text().is_ok() {
            return Err(self.refuse_operand());
        }
        match self.instruction.modifiers.first() {
            Some(modifier) => Err(self.refuse(&format!("the modifier `{modifier}`"))),
            None => Ok(()),
        }
    }

    pub fn operands_left(&self) -> usize {
        self.instruction.operands.len().saturating_sub(self.taken)
    }

    /// Takes all that is left, operands and modifiers alike.
    pub fn rest(&mut self) -> Vec<&'text str> {
        let mut rest = self.instruction.operands.split_off(self.taken);
        rest.append(&mut self.instruction.modifiers);
        rest
    }

    pub fn text(&mut self) -> Decoded<&'text str> {
        self.taken += 1;
        self.instruction
            .operands
            .get(self.taken - 1)
            .copied()
            .ok_or_else(|| self.refuse_operand())
    }

    pub fn operand(&mut self) -> Decoded<Operand> {
        let text = self.text()?;
        self.operand_from(text)
    }

    /// An operand, and whether it stands in `sext(…)`.
    pub fn extended_operand(&mut self) -> Decoded<(Operand, bool)> {
        let text = self.text()?;
        let inner = syntax::call(text, "sext");
        Ok((self.operand_from(inner.unwrap_or(text))?, inner.is_some()))
    }

    fn operand_from(&mut self, text: &str) -> Decoded<Operand> {
        let operand = Operand::parse(text).ok_or_else(|| self.refuse_operand())?;
        if let Place::Vector { number, count, .. } = operand.place {
            self.block.needs.include(number + count - 1);
        }
        Ok(operand)
    }

    /// An operand without sign modifiers.
    pub fn place(&mut self) -> Decoded<Place> {
        match self.operand()? {
            Operand {
                place,
                negate: false,
                absolute: false,
            } => Ok(place),
            _ => Err(self.refuse_operand()),
        }
    }

    pub fn immediate(&mut self) -> Decoded<i64> {
        syntax::integer(self.text()?).ok_or_else(|| self.refuse_operand())
    }

    /// The number of the first of `count` whole vector registers.
    pub fn vgprs(&mut self, count: u16) -> Decoded<u16> {
        match self.place()? {
            Place::Vector {
                number,
                count: found,
                high: false,
            } if found == count => Ok(number),
            _ => Err(self.refuse_operand()),
        }
    }

    pub fn vector_source(&mut self, count: u16) -> Decoded<Vreg> {
        let number = self.vgprs(count)?;
        self.block.reads(RegisterSpan::vectors(number, count));
        Ok(Vreg::numbered(number))
    }

    pub fn scalar_destination(&mut self, count: u16) -> Decoded<Sreg> {
        match self.place()? {
            Place::Scalar {
                register,
                count: found,
            } if found == count => Ok(register),
            Place::Null => Ok(Sreg::SINK),
            _ => Err(self.refuse_operand()),
        }
    }

    pub fn scalar_source(&mut self, of: Type) -> Decoded<Uniform> {
        let place = self.place()?;
        self.uniform(place, of)
    }

    /// A place that all lanes share, read as `of`.
    pub fn uniform(&mut self, place: Place, of: Type) -> Decoded<Uniform> {
        Ok(Uniform::constant(match (place, of) {
            (Place::Scalar { register, count }, _) if count == of.registers() => {
                self.block.reads(RegisterSpan::scalars(register, count));
                return Ok(Uniform::register(register));
            }
            (Place::Null, _) => 0,
            (Place::Literal(bits), Type::F64) if bits as u64 >> 32 == 0 => (bits as u64) << 32,
            (Place::Literal(bits), Type::I64) => i64::from(bits as i32) as u64,
            (Place::Literal(bits) | Place::Integer(bits), _) => bits as u64,
            (Place::Float(value), Type::F16) => F16::nearest(value).encoding(),
            (Place::Float(value), _) if of.is_wide() => value.encoding(),
            (Place::Float(value), _) => (value as f32).encoding(),
            _ => return Err(self.refuse_operand()),
        }))
    }

    pub fn flag(&mut self, name: &str) -> bool {
        let position = self
            .instruction
            .modifiers
            .iter()
            .position(|&modifier| modifier == name);
        position
            .map(|position| self.instruction.modifiers.remove(position))
            .is_some()
    }

    /// The value of `name:value`. One that `parse` rejects stays behind, and is refused later.
    pub fn modifier<T>(&mut self, name: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let modifiers = &mut self.instruction.modifiers;
        let (position, value) = modifiers
            .iter()
            .enumerate()
            .find_map(|(position, modifier)| {
                Some((
                    position,
                    parse(modifier.strip_prefix(name)?.strip_prefix(':')?)?,
                ))
            })?;
        modifiers.remove(position);
        Some(value)
    }

    pub fn number(&mut self, name: &str) -> Option<i64> {
        self.modifier(name, syntax::integer)
    }

    pub fn list(&mut self, name: &str) -> Option<Vec<u8>> {
        self.modifier(name, |list| {
            list.trim_matches(['[', ']'])
                .split(',')
                .map(|item| item.parse().ok())
                .collect()
        })
    }

    /// A list with a bit for each operand, such as `op_sel:[0,1,0]`.
    pub fn switches(&mut self, name: &str, default: bool) -> [bool; 4] {
        let list = self.list(name).unwrap_or_default();
        std::array::from_fn(|index| list.get(index).map_or(default, |&bit| bit != 0))
    }

    pub fn push(&mut self, step: Step) {
        self.block.push(step);
    }

    /// Adds a step that cannot fail and needs no memory.
    pub fn act(&mut self, action: impl Fn(&mut Wave) + Send + Sync + 'static) {
        self.push(Step::new(move |wave, _| {
            action(wave);
            Ok(())
        }));
    }

    /// Notes that `destination` is not ready until the wave has waited on `counter`.
    pub fn issue(&mut self, counter: Counter, destination: RegisterSpan) {
        self.block.check_reads();
        // The counters count instructions, not halves.
        if self.block.pass != Pass::Lower {
            self.act(move |wave| wave.scoreboard.issue(counter, destination));
        }
    }

    /// As [`Self::issue`], for a vector access that may write no register.
    pub fn issue_vector(&mut self, destination: Option<RegisterSpan>) {
        if destination.is_some() || self.block.architecture.counts_stores_as_loads {
            self.issue(Counter::Vector, destination.unwrap_or_default());
        }
    }

    /// How many scalar registers hold a bit for each lane.
    pub fn mask_registers(&self) -> u16 {
        (self.block.architecture.lanes / LANES) as u16
    }
}
