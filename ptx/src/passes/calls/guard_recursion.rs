//! Makes recursion check that it has stack left.
//!
//! AMD's hardware does not: a thread that goes too deep writes over the stacks of other waves.

use crate::{
    Result,
    ir::{Body, Instruction, Module, Op, Signature, StackOp, Type},
};

pub fn run(module: &mut Module) -> Result<()> {
    for id in module.cycle_heads() {
        if let Some(function) = module.functions.get_mut(id)
            && let Some(body) = &mut function.body
        {
            let (span, pointer) = (function.span, body.registers.add(Type::U32));
            let check = Op::library("stack", "check", Signature::new(&[], &[Type::U32]));
            let guard = [
                Instruction::new(span, Op::Stack(StackOp::Save), [pointer], []),
                Instruction::new(span, check, [], [pointer.into()]),
            ];
            body.blocks[Body::ENTRY].instructions.splice(..0, guard);
        }
    }
    Ok(())
}
