//! Makes `.ftz` explicit, as a flush of each result and of each operand that may be subnormal.
//!
//! This is needed in a flushing mode too, because LLVM folds `x * 1.0` to `x` in any mode. There a
//! flush that survives next to real arithmetic costs no instruction.

use std::mem;

use crate::{
    Result,
    ir::{
        Approximation, Body, Builder, FloatOp, Instruction, Module, Op, Operand, Param, Subnormals,
        Type,
    },
};

pub fn run(module: &mut Module) -> Result<()> {
    for body in module.bodies_mut() {
        let unflushed = unflushed_registers(body);
        let may_be_subnormal = |operand: Operand| {
            operand
                .register()
                .is_none_or(|register| unflushed[register.index()])
        };
        body.rewrite(|builder, mut instruction| match instruction.flush.take() {
            Some(ty) if !flushes_by_nature(&instruction.op) => {
                expand(builder, instruction, ty, may_be_subnormal)
            }
            _ => builder.instructions.push(instruction),
        });
    }
    Ok(())
}

/// The transcendental unit takes a subnormal for zero in any mode, and never gives one.
fn flushes_by_nature(op: &Op) -> bool {
    use Approximation::{Ex2, Lg2, Rcp, Rsqrt, Sqrt};
    matches!(
        op,
        Op::Float(
            FloatOp::Approximate(Ex2 | Lg2 | Rcp | Rsqrt | Sqrt, Subnormals::Flushed),
            Type::F32
        )
    )
}

fn flushes_result(instruction: &Instruction, ty: Type) -> bool {
    instruction.op.signature().results[..] == [ty]
}

fn expand(
    builder: &mut Builder,
    mut instruction: Instruction,
    ty: Type,
    may_be_subnormal: impl Fn(Operand) -> bool,
) {
    let flush = Op::Float(FloatOp::Flush, ty);
    let types = instruction.op.signature().operands;
    for (operand, operand_type) in instruction.operands.iter_mut().zip(types) {
        if operand_type == ty && may_be_subnormal(*operand) {
            *operand = builder.value(flush.clone(), [*operand]);
        }
    }
    if flushes_result(&instruction, ty) {
        let result = builder.value(instruction.op, instruction.operands);
        builder.push(flush, instruction.results, [result]);
    } else {
        builder.instructions.push(instruction);
    }
}

/// For each register, whether it can hold anything but zero or a copy of a flushed result.
fn unflushed_registers(body: &Body) -> Vec<bool> {
    let mut copies = vec![Vec::new(); body.registers.len()];
    let mut pending: Vec<_> = body.params.iter().filter_map(Param::register).collect();
    for instruction in body.instructions() {
        let sources = match instruction.op {
            Op::Move(_) => &instruction.operands[..],
            Op::Select(_) => &instruction.operands[..2],
            _ if instruction
                .flush
                .is_some_and(|ty| flushes_result(instruction, ty)) =>
            {
                continue;
            }
            _ => {
                pending.extend(&instruction.results);
                continue;
            }
        };
        for source in sources {
            match source {
                Operand::Register(source) => copies[source.index()].push(instruction.results[0]),
                Operand::Immediate(0) => {}
                _ => pending.push(instruction.results[0]),
            }
        }
    }

    let mut unflushed = vec![false; body.registers.len()];
    while let Some(register) = pending.pop() {
        if !mem::replace(&mut unflushed[register.index()], true) {
            pending.append(&mut copies[register.index()]);
        }
    }
    unflushed
}
