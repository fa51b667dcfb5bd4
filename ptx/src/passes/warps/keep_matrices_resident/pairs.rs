//! Joins two `mma` with the same A into one product of 16 columns, which is what the unit makes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::product;
use crate::ir::{Instruction, MatrixOp, MatrixProduct, Op, Operand, Register};

/// Each register must have one value in `instructions`.
pub fn join(instructions: Vec<Instruction>) -> Vec<Instruction> {
    let mut joined: Vec<Option<Instruction>> = Vec::new();
    let mut written_at = FxHashMap::<Register, usize>::default();
    let mut read = FxHashSet::<Register>::default();
    // By their A, the products that have no partner yet.
    let mut single = FxHashMap::<Vec<Operand>, usize>::default();

    for mut instruction in instructions {
        let mut place = joined.len();
        joined.push(None);
        if let Some(narrow) = product(&instruction).filter(|it| it.shape.n == 8) {
            let key = parts(narrow, &instruction)[0].to_vec();
            if let Some(earlier) = single.insert(key.clone(), place)
                && let Some(first) = joined[earlier]
                    .as_ref()
                    .filter(|it| it.op == instruction.op)
            {
                let is_ready = |it| written_at.get(&it).is_none_or(|&at| at < earlier);
                let is_needed = |result: &Register| {
                    read.contains(result) || instruction.registers_read().any(|it| it == *result)
                };
                let can_rise = instruction.registers_read().all(is_ready);
                if can_rise || !first.results.iter().any(is_needed) {
                    instruction = side_by_side(narrow, first, &instruction);
                    joined[earlier] = None;
                    single.remove(&key);
                    place = if can_rise { earlier } else { place };
                }
            }
        }
        read.extend(instruction.registers_read());
        written_at.extend(instruction.results.iter().map(|&it| (it, place)));
        joined[place] = Some(instruction);
    }
    joined.into_iter().flatten().collect()
}

/// The operands that are A, B and C.
pub fn parts(product: MatrixProduct, instruction: &Instruction) -> [&[Operand]; 3] {
    let [a, b, ..] = product.fragments().map(|it| it.registers().len());
    let operands = &instruction.operands;
    [&operands[..a], &operands[a..a + b], &operands[a + b..]]
}

/// A wide fragment is two narrow ones, one after the other.
fn side_by_side(narrow: MatrixProduct, left: &Instruction, right: &Instruction) -> Instruction {
    let ([a, left_b, left_c], [_, right_b, right_c]) = (parts(narrow, left), parts(narrow, right));
    let mut wide = narrow;
    wide.shape.n *= 2;
    Instruction::new(
        left.span,
        Op::Matrix(MatrixOp::Multiply(wide)),
        left.results.iter().chain(&right.results).copied(),
        [a, left_b, right_b, left_c, right_c].concat(),
    )
}
