//! Gives a register of its own to each value that never leaves its block.
//!
//! Later passes ask what a register holds at all times. One that is reused, as by
//! `cvta.to.global p, p`, would hold nothing in particular.

use rustc_hash::FxHashMap;

use crate::{
    Result,
    ir::{Arena, Block, Module, Type},
};

pub fn run(module: &mut Module) -> Result<()> {
    for body in module.bodies_mut() {
        let crosses = body.crossing_registers();
        let writes = body.write_counts();
        for block in body.blocks.values_mut() {
            split(block, &mut body.registers, &writes, &crosses);
        }
    }
    Ok(())
}

fn split(block: &mut Block, registers: &mut Arena<Type>, writes: &[u32], crosses: &[bool]) {
    let mut writes_left = FxHashMap::<_, u32>::default();
    let results = block.instructions.iter().flat_map(|it| &it.results);
    for &result in results.filter(|result| writes[result.index()] > 1) {
        *writes_left.entry(result).or_default() += 1;
    }
    if writes_left.is_empty() {
        return;
    }

    let mut names = FxHashMap::default();
    for instruction in &mut block.instructions {
        for register in instruction.registers_read_mut() {
            *register = *names.get(register).unwrap_or(register);
        }
        for result in &mut instruction.results {
            let Some(left) = writes_left.get_mut(result) else {
                continue;
            };
            *left -= 1;
            let name = match *left == 0 && crosses[result.index()] {
                true => *result,
                false => registers.add(registers[*result]),
            };
            names.insert(*result, name);
            *result = name;
        }
    }
    if let Some(selector) = block.terminator.selector_mut() {
        *selector = *names.get(selector).unwrap_or(selector);
    }
}
