//! Instructions and their operands.

use ptx_parser::Span;
use smallvec::SmallVec;

use super::{BarrierAction, LocalId, Op, Register, Type, VariableId};

pub type Results = SmallVec<[Register; 4]>;
pub type Operands = SmallVec<[Operand; 3]>;

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub results: Results,
    pub operands: Operands,
    /// From `.ftz`: subnormal operands and results of this type count as zeros of their sign.
    pub flush: Option<Type>,
    /// The PTX instruction that this one stems from.
    pub span: Span,
}

impl Instruction {
    pub fn new(
        span: Span,
        op: Op,
        results: impl IntoIterator<Item = Register>,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Self {
        Self {
            op,
            results: results.into_iter().collect(),
            operands: operands.into_iter().collect(),
            flush: None,
            span,
        }
    }

    /// What it does, if it is a numbered barrier.
    pub fn barrier_action(&self) -> Option<BarrierAction> {
        match self.op {
            Op::NamedBarrier(barrier) => Some(barrier.action),
            _ => None,
        }
    }

    /// Whether it is a barrier that some threads may not wait at.
    pub fn is_partial_barrier(&self) -> bool {
        match self.barrier_action() {
            Some(BarrierAction::Sync | BarrierAction::Count) => {
                self.operands[1] != Operand::Immediate(0)
            }
            other => other.is_some(),
        }
    }

    pub fn registers_read(&self) -> impl Iterator<Item = Register> {
        self.operands.iter().filter_map(Operand::register)
    }

    pub fn registers_read_mut(&mut self) -> impl Iterator<Item = &mut Register> {
        self.operands
            .iter_mut()
            .filter_map(|operand| match operand {
                Operand::Register(register) | Operand::Displaced(register, _) => Some(register),
                Operand::Immediate(_) | Operand::Address(..) => None,
            })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    /// The bits of a constant of the type that is expected here, extended with zeros.
    Immediate(u64),
    /// A register plus a number of bytes, where a pointer is expected.
    Displaced(Register, i64),
    /// A symbol's address plus a number of bytes. It is a generic address only where a generic
    /// pointer is expected.
    Address(Symbol, i64),
}

impl Operand {
    pub fn register(&self) -> Option<Register> {
        match self {
            Self::Register(register) | Self::Displaced(register, _) => Some(*register),
            Self::Immediate(_) | Self::Address(..) => None,
        }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Variable(VariableId),
    Local(LocalId),
    /// An index into [`Kernel::params`](super::Kernel::params).
    KernelParam(u32),
}
