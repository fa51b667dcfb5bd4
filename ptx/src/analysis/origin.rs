//! A kind of [`Fact`]: which address a value was computed from.

use smallvec::SmallVec;

use super::facts::{Fact, join};
use crate::ir::{Instruction, Op};

/// What a register holds, on all paths and at all times. `T` is what addresses are told apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin<T> {
    /// A number that stems from no known address.
    Plain,
    /// A known address plus plain numbers.
    Within(T),
    /// Anything else that stems from an address. `p + (q - p)` must not pass for a pointer into `p`.
    Mixed,
}

impl<T: Copy + Eq> Fact for Origin<T> {
    const FOREIGN: Self = Self::Plain;

    fn join(self, _: Self) -> Self {
        Self::Mixed
    }
}

impl<T: Copy + Eq> Origin<T> {
    /// `arithmetic` is asked about a pure operation whose operands are not all plain.
    pub fn of_result(
        instruction: &Instruction,
        operands: &[Option<Self>],
        arithmetic: impl Fn(&Op, &[Self]) -> Self,
    ) -> Option<Self> {
        match &instruction.op {
            Op::Select(_) => join(operands[0], operands[1]),
            op if matches!(op, Op::Compare(..)) || !op.is_pure() => Some(Self::Plain),
            op => {
                let origins: SmallVec<[_; 4]> = operands.iter().copied().collect::<Option<_>>()?;
                Some(match origins.iter().all(|&it| it == Self::Plain) {
                    true => Self::Plain,
                    false => arithmetic(op, &origins),
                })
            }
        }
    }
}
