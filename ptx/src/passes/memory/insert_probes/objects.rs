//! Finds the variable that an address was computed from.

use crate::{
    analysis::{facts::Facts, origin::Origin},
    ir::{Body, IntegerOp, Op, Operand, Symbol},
};

/// The origin of each register of a function.
pub struct Objects(Facts<Origin<Symbol>>);

impl Objects {
    pub fn new(body: &Body) -> Self {
        Self(Facts::solve(body, literal, |instruction, operands| {
            Origin::of_result(instruction, operands, arithmetic)
        }))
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

fn literal(operand: Operand) -> Origin<Symbol> {
    match operand {
        Operand::Address(symbol, _) => Origin::Within(symbol),
        _ => Origin::Plain,
    }
}

fn arithmetic(op: &Op, origins: &[Origin<Symbol>]) -> Origin<Symbol> {
    use Origin::{Mixed, Plain, Within};

    match (op, origins) {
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
