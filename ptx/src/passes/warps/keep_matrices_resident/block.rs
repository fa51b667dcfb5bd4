//! A block in which each register is one value, so that equal operands mean equal matrices.
//!
//! Results go to new registers and copies are seen through. The old registers keep what they had at
//! the block's start, until its end gives them their last values.

use std::{collections::BTreeMap, mem, ops::Range};

use ptx_parser::Span;
use rustc_hash::FxHashMap;

use super::pairs;
use crate::ir::{
    Arena, BlockId, Body, Builder, Instruction, Op, Operand, Register, Strength, Type,
};

pub struct OpenBlock {
    pub instructions: Vec<Instruction>,
    /// For each value, the index of its instruction and its place among the results.
    sources: FxHashMap<Register, (usize, usize)>,
    /// For each position, how many instructions before it may change what memory is seen to hold.
    changes_before: Vec<u32>,
    /// What the block's end gives to registers that outlive it.
    pub outputs: BTreeMap<Register, Operand>,
    /// What is to stand before each instruction, and last before the block's end.
    insertions: Vec<Vec<Instruction>>,
}

impl OpenBlock {
    /// Takes the instructions out of the body.
    pub fn open(body: &mut Body, id: BlockId) -> Self {
        let mut instructions = mem::take(&mut body.blocks[id].instructions);
        let mut values = BTreeMap::new();
        instructions.retain_mut(|instruction| {
            for register in instruction.registers_read_mut() {
                *register = *values.get(register).unwrap_or(register);
            }
            if let Op::Move(Type::B32 | Type::U32 | Type::S32 | Type::F32) = instruction.op
                && let Operand::Register(source) = instruction.operands[0]
            {
                values.insert(instruction.results[0], source);
                return false;
            }
            for result in &mut instruction.results {
                let value = body.registers.add(body.registers[*result]);
                values.insert(mem::replace(result, value), value);
            }
            true
        });
        let instructions = pairs::join(instructions);

        let mut sources = FxHashMap::default();
        for (index, instruction) in instructions.iter().enumerate() {
            let results = instruction.results.iter().enumerate();
            sources.extend(results.map(|(place, &value)| (value, (index, place))));
        }
        let mut changes = 0;
        let counts = instructions.iter().map(|it| {
            changes += u32::from(!keeps_memory(it));
            changes
        });
        Self {
            changes_before: [0].into_iter().chain(counts).collect(),
            insertions: vec![Vec::new(); instructions.len() + 1],
            outputs: values
                .into_iter()
                .map(|(old, new)| (old, new.into()))
                .collect(),
            instructions,
            sources,
        }
    }

    /// `None` for a literal, and for what a register held at the block's start.
    pub fn source(&self, value: Operand) -> Option<(usize, usize)> {
        self.sources.get(&value.register()?).copied()
    }

    pub fn keeps_memory(&self, positions: Range<usize>) -> bool {
        self.changes_before[positions.start] == self.changes_before[positions.end]
    }

    pub fn constant(&self, value: Operand) -> Option<u64> {
        let definition = self
            .source(value)
            .map(|(index, _)| &self.instructions[index]);
        let moved = definition.filter(|it| matches!(it.op, Op::Move(_)));
        match moved.map_or(value, |it| it.operands[0]) {
            Operand::Immediate(bits) => Some(bits),
            _ => None,
        }
    }

    /// What an old register holds at the block's end.
    pub fn last_value(&self, register: Operand) -> Operand {
        let output = register.register().and_then(|it| self.outputs.get(&it));
        output.copied().unwrap_or(register)
    }

    /// The position after the last instruction.
    pub fn end(&self) -> usize {
        self.instructions.len()
    }

    /// Builds before the instruction at `index`, and after all that was built there before.
    pub fn builder<'a>(&'a mut self, index: usize, registers: &'a mut Arena<Type>) -> Builder<'a> {
        let near = self.instructions.get(index).or(self.instructions.last());
        Builder {
            registers,
            span: near.map_or(Span::default(), |it| it.span),
            instructions: &mut self.insertions[index],
            flush: None,
        }
    }

    /// Puts the instructions back.
    pub fn close(mut self, body: &mut Body, id: BlockId) {
        let outputs = mem::take(&mut self.outputs);
        let b = &mut self.builder(self.end(), &mut body.registers);
        // One output may be what another register held, so all are read before any is written.
        let mut read = |(&register, &value): (&Register, &Operand)| {
            let copy = Op::Move(b.registers[register]);
            let is_overwritten = value.register().is_some_and(|it| outputs.contains_key(&it));
            let value = if is_overwritten {
                b.value(copy.clone(), [value])
            } else {
                value
            };
            (copy, register, value)
        };
        let copies: Vec<_> = outputs.iter().map(&mut read).collect();
        for (copy, register, value) in copies {
            b.push(copy, [register], [value]);
        }

        let mut instructions = self.instructions.into_iter();
        for insertion in self.insertions {
            let whole = insertion.into_iter().chain(instructions.next());
            body.blocks[id].instructions.extend(whole);
        }
    }
}

fn keeps_memory(instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Load(access) => access.strength == Strength::Weak,
        ref other => other.is_removable(),
    }
}
