//! Finds what holds of each register on all paths and at all times, for any kind of fact.

use std::mem;

use smallvec::SmallVec;

use super::lists::Lists;
use crate::ir::{Body, Instruction, Operand, Param, Register};

/// A lattice of small height.
pub trait Fact: Copy + Eq {
    /// What holds of a value from outside: an argument, or a register that nothing writes.
    const FOREIGN: Self;

    /// What holds of a register that is given both, which differ.
    fn join(self, other: Self) -> Self;
}

pub struct Facts<F>(Vec<Option<F>>);

impl<F: Fact> Facts<F> {
    /// `literal` describes an operand without a register. `result` describes what an instruction
    /// gives, from its operands. One that has no fact yet is `None`, and so may be the answer.
    pub fn solve(
        body: &Body,
        literal: impl Fn(Operand) -> F,
        result: impl Fn(&Instruction, &[Option<F>]) -> Option<F>,
    ) -> Self {
        let mut facts = vec![Some(F::FOREIGN); body.registers.len()];
        let instructions: Vec<_> = body.instructions().collect();
        let mut reads = Vec::new();
        for (instruction, number) in instructions.iter().zip(0_u32..) {
            for result in &instruction.results {
                facts[result.index()] = None;
            }
            reads.extend(instruction.registers_read().map(|it| (it, number)));
        }
        let readers = Lists::new(facts.len(), || {
            reads.iter().map(|&(it, by)| (it.index(), by))
        });
        for param in body.params.iter().filter_map(Param::register) {
            facts[param.index()] = Some(F::FOREIGN);
        }

        let mut pending = Vec::from_iter((0..instructions.len() as u32).rev());
        let mut is_pending = vec![true; instructions.len()];
        while let Some(number) = pending.pop() {
            is_pending[number as usize] = false;
            let instruction = instructions[number as usize];
            let describe = |&operand: &Operand| match operand.register() {
                Some(register) => facts[register.index()],
                None => Some(literal(operand)),
            };
            let operands: SmallVec<[_; 4]> = instruction.operands.iter().map(describe).collect();
            let computed = result(instruction, &operands);
            for result in &instruction.results {
                let fact = &mut facts[result.index()];
                let joined = join(*fact, computed);
                if *fact != joined {
                    *fact = joined;
                    let readers = readers[result.index()].iter();
                    pending.extend(
                        readers.filter(|&&it| !mem::replace(&mut is_pending[it as usize], true)),
                    );
                }
            }
        }
        Self(facts)
    }

    /// `None` if no value ever reaches the register, or if it is newer than the solution.
    pub fn of(&self, register: Register) -> Option<F> {
        *self.0.get(register.index())?
    }
}

pub fn join<F: Fact>(first: Option<F>, second: Option<F>) -> Option<F> {
    match (first, second) {
        (Some(first), Some(second)) if first != second => Some(first.join(second)),
        _ => first.or(second),
    }
}
