//! Finds the variable that an address was computed from.

use smallvec::SmallVec;

use crate::{
    analysis::facts::{Fact, Facts, join},
    ir::{Body, Instruction, IntegerOp, Op, Operand, Symbol},
};

/// What a register holds, on all paths and at all times.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// A number that stems from no symbol.
    Plain,
    /// A symbol's address plus plain numbers.
    Within(Symbol),
    Mixed,
}

impl Fact for Origin {
    const FOREIGN: Self = Self::Plain;

    fn join(self, _: Self) -> Self {
        Self::Mixed
    }
}

/// The origin of each register of a function.
pub struct Objects(Facts<Origin>);

impl Objects {
    pub fn new(body: &Body) -> Self {
        Self(Facts::solve(body, literal, result))
    }

    /// The object that `address` is meant to lie in, if there is only one.
    pub fn of(&self, address: Operand) -> Option<Symbol> {
        let origin = match address.register() {
            Some(register) => self.0.of(register)?,
            None => literal(address),
        };
        match origin {
            Origin::Within(symbol) => Some(symbol),
            Origin::Plain | Origin::Mixed => None,
        }
    }
}

fn literal(operand: Operand) -> Origin {
    match operand {
        Operand::Address(symbol, _) => Origin::Within(symbol),
        _ => Origin::Plain,
    }
}

fn result(instruction: &Instruction, operands: &[Option<Origin>]) -> Option<Origin> {
    match &instruction.op {
        Op::Select(_) => join(operands[0], operands[1]),
        op if matches!(op, Op::Compare(..)) || !op.is_pure() => Some(Origin::Plain),
        op => {
            let origins: Option<SmallVec<[_; 4]>> = operands.iter().copied().collect();
            Some(arithmetic(op, &origins?))
        }
    }
}

fn arithmetic(op: &Op, origins: &[Origin]) -> Origin {
    use Origin::{Mixed, Plain, Within};

    match (op, origins) {
        _ if origins.iter().all(|&origin| origin == Plain) => Plain,
        (Op::Move(_) | Op::CastPointer { .. }, &[origin])
        | (
            Op::Integer(IntegerOp::Add, _),
            &[origin @ Within(_), Plain] | &[Plain, origin @ Within(_)],
        )
        | (Op::Integer(IntegerOp::Sub, _) | Op::OffsetPointer(_), &[origin, Plain]) => origin,
        (Op::Convert(conversion), &[origin]) if conversion.is_between_words() => origin,
        _ => Mixed,
    }
}
