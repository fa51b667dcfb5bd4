//! Makes `.ftz` explicit, as a flush of each operand and result.
//!
//! Kernels run with subnormals on. The hardware has one mode for a whole wave where PTX has one for
//! each instruction, and LLVM folds `x * 1.0` to `x` whatever that mode is.

use crate::{
    Result,
    ir::{Builder, FloatOp, Instruction, Module, Op, Type},
};

pub fn run(module: &mut Module) -> Result<()> {
    for body in module.bodies_mut() {
        body.rewrite(|builder, mut instruction| match instruction.flush.take() {
            Some(ty) => expand(builder, instruction, ty),
            None => builder.instructions.push(instruction),
        });
    }
    Ok(())
}

fn expand(builder: &mut Builder, mut instruction: Instruction, ty: Type) {
    let flush = Op::Float(FloatOp::Flush, ty);
    let signature = instruction.op.signature();
    for (operand, operand_type) in instruction.operands.iter_mut().zip(signature.operands) {
        if operand_type == ty {
            *operand = builder.value(flush.clone(), [*operand]);
        }
    }
    if signature.results[..] == [ty] {
        let result = builder.value(instruction.op, instruction.operands);
        builder.push(flush, instruction.results, [result]);
    } else {
        builder.instructions.push(instruction);
    }
}
