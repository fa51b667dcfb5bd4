//! Drops computations whose results nothing needs.
//!
//! LLVM would too, but only after its first chance to promote the locals whose addresses they hold.

use std::mem;

use crate::{
    Result,
    analysis::lists::Lists,
    ir::{Body, Instruction, Module, Op, Param},
};

pub fn run(module: &mut Module) -> Result<()> {
    // The sanitizer checks a load of a matrix even if nothing uses it.
    let may_go = match module.has_probes {
        true => Op::is_pure,
        false => Op::is_removable,
    };
    module.bodies_mut().for_each(|body| from(body, may_go));
    Ok(())
}

pub fn from(body: &mut Body, may_go: fn(&Op) -> bool) {
    let needed = needed_registers(body, may_go);
    let is_needed = |instruction: &Instruction| {
        let mut results = instruction.results.iter();
        !may_go(&instruction.op) || results.any(|result| needed[result.index()])
    };
    for block in body.blocks.values_mut() {
        block.instructions.retain(is_needed);
    }
}

fn needed_registers(body: &Body, may_go: fn(&Op) -> bool) -> Vec<bool> {
    let mut writes = Vec::new();
    let mut pending = Vec::new();
    for instruction in body.instructions() {
        if may_go(&instruction.op) {
            writes.extend(
                instruction
                    .results
                    .iter()
                    .map(|it| (it.index(), instruction)),
            );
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

    let writers = Lists::new(body.registers.len(), || writes.iter().copied());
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
