//! Finds the variable that an address was computed from.

use crate::ir::{Body, Instruction, IntegerOp, Op, Operand, Symbol};

/// What a register holds, on all paths and at all times.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// Nothing has been seen to reach it yet.
    Unseen,
    /// A number that stems from no symbol.
    Plain,
    /// A symbol's address plus plain numbers.
    Within(Symbol),
    Mixed,
}

impl Origin {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unseen, origin) | (origin, Self::Unseen) => origin,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }
}

/// The origin of each register of a function.
pub struct Objects(Vec<Origin>);

impl Objects {
    pub fn new(body: &Body) -> Self {
        let mut objects = Self(vec![Origin::Plain; body.registers.len()]);
        let mut readers = vec![Vec::new(); body.registers.len()];
        let mut pending: Vec<_> = body.instructions().collect();
        for &instruction in &pending {
            for result in &instruction.results {
                objects.0[result.index()] = Origin::Unseen;
            }
            for register in instruction.registers_read() {
                readers[register.index()].push(instruction);
            }
        }
        pending.reverse();
        while let Some(instruction) = pending.pop() {
            let computed = objects.result(instruction);
            for result in &instruction.results {
                let origin = &mut objects.0[result.index()];
                if *origin != origin.join(computed) {
                    *origin = origin.join(computed);
                    pending.extend(&readers[result.index()]);
                }
            }
        }
        objects
    }

    /// The object that `address` is meant to lie in, if there is only one.
    pub fn of(&self, address: Operand) -> Option<Symbol> {
        match self.origin(address) {
            Origin::Within(symbol) => Some(symbol),
            _ => None,
        }
    }

    fn origin(&self, operand: Operand) -> Origin {
        match operand {
            Operand::Register(register) | Operand::Displaced(register, _) => {
                self.0[register.index()]
            }
            Operand::Immediate(_) => Origin::Plain,
            Operand::Address(symbol, _) => Origin::Within(symbol),
        }
    }

    fn result(&self, instruction: &Instruction) -> Origin {
        use Origin::{Mixed, Plain, Unseen, Within};
        let origins = instruction.operands.iter().map(|&it| self.origin(it));
        let origins: smallvec::SmallVec<[_; 4]> = origins.collect();
        match (&instruction.op, &origins[..]) {
            (Op::Compare(..), _) => Plain,
            (op, _) if !op.is_pure() => Plain,
            (Op::Select(_), &[first, second, _]) => first.join(second),
            _ if origins.contains(&Unseen) => Unseen,
            _ if origins.iter().all(|&origin| origin == Plain) => Plain,
            (Op::Move(_) | Op::CastPointer { .. }, &[origin])
            | (
                Op::Integer(IntegerOp::Add, _),
                &[origin @ Within(_), Plain] | &[Plain, origin @ Within(_)],
            )
            | (Op::Integer(IntegerOp::Sub, _) | Op::OffsetPointer(_), &[origin, Plain]) => origin,
            (Op::Convert(conversion), &[origin])
                if [conversion.to, conversion.from]
                    .iter()
                    .all(|ty| !ty.is_float() && ty.bits() >= 32) =>
            {
                origin
            }
            _ => Mixed,
        }
    }
}
