//! Which instructions may write shared memory.

use crate::{
    analysis::call_graph::Functions,
    ir::{Instruction, MatrixOp, Module, Op, Operand, ResidentOp, Space, Symbol, Type},
};

pub struct SharedWrites {
    /// Whether a generic address can lead there.
    is_exposed: bool,
    writers: Functions,
}

impl SharedWrites {
    pub fn new(module: &Module) -> Self {
        let is_exposed = module.instructions().any(|it| exposes(module, it));
        let direct = Self {
            is_exposed,
            writers: Functions::default(),
        };
        let writers = module
            .functions_leading_to(|body| body.instructions().any(|it| direct.include(&it.op)));
        Self {
            is_exposed,
            writers,
        }
    }

    pub fn include(&self, op: &Op) -> bool {
        let space = match op {
            Op::Store(access) => access.space,
            Op::Atomic(atomic) => atomic.space,
            Op::Matrix(
                MatrixOp::Store(_, space) | MatrixOp::Resident(ResidentOp::Store(_, space)),
            ) => *space,
            Op::Matrix(MatrixOp::StoreTiles(_)) => Space::Shared,
            Op::Library(call) => {
                return call
                    .signature
                    .operands
                    .contains(&Type::Pointer(Space::Shared));
            }
            Op::Call(call) => return self.writers.contains(&call.callee),
            _ => return false,
        };
        space == Space::Shared || (space == Space::Generic && self.is_exposed)
    }
}

/// Whether it makes a generic address in shared memory.
fn exposes(module: &Module, instruction: &Instruction) -> bool {
    let names_shared = |(index, operand): (usize, &Operand)| {
        let &Operand::Address(Symbol::Variable(id), _) = operand else {
            return false;
        };
        module
            .variables
            .get(id)
            .is_some_and(|it| it.space == Space::Shared)
            && instruction.op.signature().operands.get(index)
                == Some(&Type::Pointer(Space::Generic))
    };
    matches!(
        instruction.op,
        Op::CastPointer {
            from: Space::Shared,
            ..
        }
    ) || instruction.operands.iter().enumerate().any(names_shared)
}
