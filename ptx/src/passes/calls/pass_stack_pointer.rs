//! Keeps the stack pointer of `alloca` in a register, and hands it down to the functions that need it.
//!
//! It is passed by value, so returning from a function frees what the function allocated.

use crate::{
    Result,
    analysis::call_graph::Functions,
    ir::{Body, Function, Instruction, Module, Op, Param, Signature, StackOp, Type},
};

pub fn run(module: &mut Module) -> Result<()> {
    let users = module.functions_leading_to(|body| {
        body.instructions()
            .any(|instruction| matches!(instruction.op, Op::Stack(_)))
    });
    for &id in &users {
        if let Some(function) = module.functions.get_mut(id) {
            rewrite(function, &users);
        }
    }
    Ok(())
}

fn rewrite(function: &mut Function, users: &Functions) {
    let Some(body) = &mut function.body else {
        return;
    };
    let pointer = body.registers.add(Type::U32);
    if function.kernel.is_some() {
        let end = Op::library("stack", "end", Signature::new(&[Type::U32], &[]));
        let start = Instruction::new(function.span, end, [pointer], []);
        body.blocks[Body::ENTRY].instructions.insert(0, start);
    } else {
        body.params.push(Param::Register(pointer));
    }

    body.rewrite(|builder, mut instruction| {
        match &mut instruction.op {
            Op::Stack(op) => {
                match op {
                    StackOp::Save => instruction.operands.push(pointer.into()),
                    StackOp::Restore => instruction.results.push(pointer),
                }
                instruction.op = Op::Move(Type::U32);
            }
            Op::Call(call) if users.contains(&call.callee) => {
                call.signature.operands.push(Type::U32);
                instruction.operands.push(pointer.into());
            }
            _ => {}
        }
        builder.instructions.push(instruction);
    });
}
