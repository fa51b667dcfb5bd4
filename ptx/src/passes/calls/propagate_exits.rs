//! Turns `exit` into returns, all the way up to the kernel.
//!
//! The instruction that ends a wave ends all its lanes, whichever of them meant to go on. So a
//! function that may exit returns one more value, a flag, and its callers return when that is set.

use std::mem;

use crate::{
    Result,
    analysis::call_graph::Functions,
    ir::{
        Block, BlockId, Body, Function, Instruction, Module, Op, Operand, Param, Terminator, Type,
    },
};

pub fn run(module: &mut Module) -> Result<()> {
    let exiting = module.functions_leading_to(|body| {
        let mut blocks = body.blocks.values();
        blocks.any(|block| block.terminator == Terminator::Exit)
    });
    for (id, function) in module.functions.iter_mut() {
        if exiting.contains(&id) {
            rewrite(function, &exiting);
        }
    }
    Ok(())
}

fn rewrite(function: &mut Function, exiting: &Functions) {
    let Some(body) = &mut function.body else {
        return;
    };
    let blocks = body.blocks.ids();
    let exit = body.blocks.add(Block::default());
    if function.kernel.is_none() {
        let flag = body.registers.add(Type::Pred);
        body.returns.push(Param::Register(flag));
        let set = Instruction::new(
            function.span,
            Op::Move(Type::Pred),
            [flag],
            [Operand::Immediate(1)],
        );
        body.blocks[exit].instructions.push(set);
    }
    for block in blocks {
        split_at_exiting_calls(body, block, exit, exiting);
    }
}

fn split_at_exiting_calls(
    body: &mut Body,
    mut current: BlockId,
    exit: BlockId,
    exiting: &Functions,
) {
    let Block {
        instructions,
        terminator,
    } = mem::take(&mut body.blocks[current]);
    for mut instruction in instructions {
        let mut block = current;
        if let Op::Call(call) = &mut instruction.op
            && exiting.contains(&call.callee)
        {
            let exited = body.registers.add(Type::Pred);
            call.signature.results.push(Type::Pred);
            instruction.results.push(exited);
            block = mem::replace(&mut current, body.blocks.add(Block::default()));
            body.blocks[block].terminator = Terminator::Branch(exited, [exit, current]);
        }
        body.blocks[block].instructions.push(instruction);
    }
    body.blocks[current].terminator = match terminator {
        Terminator::Exit => Terminator::Jump(exit),
        other => other,
    };
}
