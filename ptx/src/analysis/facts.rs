//! Finds what holds of each register on all paths and at all times, for any kind of fact.

use smallvec::SmallVec;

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
        let mut readers = vec![Vec::new(); body.registers.len()];
        let mut pending: Vec<_> = body.instructions().collect();
        for &instruction in &pending {
            for result in &instruction.results {
                facts[result.index()] = None;
            }
            for register in instruction.registers_read() {
                readers[register.index()].push(instruction);
            }
        }
        for param in body.params.iter().filter_map(Param::register) {
            facts[param.index()] = Some(F::FOREIGN);
        }

        pending.reverse();
        while let Some(instruction) = pending.pop() {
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
                    pending.extend(&readers[result.index()]);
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
