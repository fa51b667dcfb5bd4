//! Drops computations whose results nothing needs.
//!
//! LLVM would too, but only after its first chance to promote the locals whose addresses they hold.

use std::mem;

use crate::{
    Result,
    ir::{Body, Instruction, Module, Param},
};

pub fn run(module: &mut Module) -> Result<()> {
    for body in module.bodies_mut() {
        let needed = needed_registers(body);
        let is_needed = |instruction: &Instruction| {
            !instruction.op.is_pure()
                || instruction
                    .results
                    .iter()
                    .any(|result| needed[result.index()])
        };
        for block in body.blocks.values_mut() {
            block.instructions.retain(is_needed);
        }
    }
    Ok(())
}

fn needed_registers(body: &Body) -> Vec<bool> {
    let mut writers = vec![Vec::new(); body.registers.len()];
    let mut pending = Vec::new();
    for instruction in body.instructions() {
        if instruction.op.is_pure() {
            instruction
                .results
                .iter()
                .for_each(|result| writers[result.index()].push(instruction));
        } else {
            pending.extend(instruction.registers_read());
        }
    }
    pending.extend(
        body.blocks
            .values()
            .filter_map(|block| block.terminator.selector()),
    );
    pending.extend(body.returns.iter().filter_map(Param::register));

    let mut needed = vec![false; body.registers.len()];
    while let Some(register) = pending.pop() {
        if !mem::replace(&mut needed[register.index()], true) {
            pending.extend(
                writers[register.index()]
                    .iter()
                    .flat_map(|writer| writer.registers_read()),
            );
        }
    }
    needed
}
