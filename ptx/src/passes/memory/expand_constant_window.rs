//! Answers whether a generic pointer points into constant memory.
//!
//! That has no window of its own on AMD's GPUs: its variables lie in global memory. So the pointer
//! is compared with each of those that the kernel reaches, and they are taken out of `.global`.

use ptx_parser::limits;

use crate::{
    Result,
    error::require_sum_within,
    ir::{
        BitOp, Builder, Comparison, IntegerOp, Module, Op, Operand, Space, Symbol,
        Type::{Pred, U64},
        VariableId,
    },
};

const INSTRUCTIONS_PER_VARIABLE: u64 = 3;

pub fn run(module: &mut Module) -> Result<()> {
    let asks = |op: &Op| matches!(op, Op::PointsInto(Space::Const | Space::Global));
    if !module
        .instructions()
        .any(|instruction| asks(&instruction.op))
    {
        return Ok(());
    }
    let variables = module.variables.iter();
    let constants: Vec<_> = variables
        .filter(|(_, variable)| variable.space == Space::Const)
        .map(|(id, variable)| (id, variable.layout.size))
        .collect();
    let questions = module.instructions().filter(|it| asks(&it.op));
    let expansion = INSTRUCTIONS_PER_VARIABLE * constants.len() as u64;
    require_sum_within(limits::EXPANSION, questions.map(|it| (it.span, expansion)))?;

    for body in module.bodies_mut() {
        body.rewrite(|b, instruction| {
            if !asks(&instruction.op) {
                return b.instructions.push(instruction);
            }
            let pointer = instruction.operands[0];
            let mut answer = points_into_any(b, pointer, &constants);
            if instruction.op == Op::PointsInto(Space::Global) {
                let global = b.value(instruction.op, [pointer]);
                answer = b.value(Op::Select(Pred), [Operand::Immediate(0), global, answer]);
            }
            b.push(Op::Move(Pred), instruction.results, [answer]);
        });
    }
    Ok(())
}

fn points_into_any(b: &mut Builder, pointer: Operand, variables: &[(VariableId, u64)]) -> Operand {
    variables
        .iter()
        .fold(Operand::Immediate(0), |found, &(id, size)| {
            let start = Operand::Address(Symbol::Variable(id), 0);
            let offset = b.value(Op::Integer(IntegerOp::Sub, U64), [pointer, start]);
            let inside = b.value(
                Op::Compare(Comparison::Lt, U64),
                [offset, Operand::Immediate(size)],
            );
            b.value(Op::Bits(BitOp::Or, Pred), [found, inside])
        })
}
