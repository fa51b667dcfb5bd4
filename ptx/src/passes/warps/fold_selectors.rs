//! Puts constants in place of the registers that steer shuffles.
//!
//! nvcc passes even a literal distance in a register. LLVM would fold that, but too late for the
//! emitter to choose an instruction with a fixed pattern.

use crate::{
    Result,
    analysis::facts::{Fact, Facts},
    ir::{Instruction, Module, Op, Operand, WarpOp},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Constant(u64),
    Varying,
}

impl Fact for Content {
    const FOREIGN: Self = Self::Varying;

    fn join(self, _: Self) -> Self {
        Self::Varying
    }
}

pub fn run(module: &mut Module) -> Result<()> {
    let shuffles = |it: &Instruction| matches!(it.op, Op::Warp(WarpOp::Shuffle(_)));
    for body in module.bodies_mut() {
        if !body.instructions().any(shuffles) {
            continue;
        }
        let literal = |operand| match operand {
            Operand::Immediate(bits) => Content::Constant(bits),
            _ => Content::Varying,
        };
        let contents = Facts::solve(body, literal, |instruction, x| match instruction.op {
            Op::Move(ty) if ty.bits() == 32 => x[0],
            _ => Some(Content::Varying),
        });
        let instructions = body.blocks.values_mut().flat_map(|it| &mut it.instructions);
        for shuffle in instructions.filter(|it| shuffles(it)) {
            for operand in &mut shuffle.operands[1..3] {
                if let Some(Content::Constant(bits)) =
                    operand.register().and_then(|it| contents.of(it))
                {
                    *operand = Operand::Immediate(bits);
                }
            }
        }
    }
    Ok(())
}
