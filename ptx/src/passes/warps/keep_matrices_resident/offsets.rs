//! Moves the constants in the addresses of `ldmatrix` into its offset.
//!
//! Lanes exchange an address, but not an offset. Most of a loop's loads then share one exchange.

use rustc_hash::FxHashMap;

use super::control::Control;
use crate::ir::{BlockId, Body, Instruction, IntegerOp, MatrixOp, Op, Operand, Param, Register};

type Place = (BlockId, usize);

pub fn peel(body: &mut Body, control: &Control) {
    let places = |(id, _)| (0..body.blocks[id].instructions.len()).map(move |index| (id, index));
    let places: Vec<Place> = body.blocks.iter().flat_map(places).collect();
    // `None` for a register that has several.
    let mut writers = FxHashMap::<Register, Option<Place>>::default();
    writers.extend(
        body.params
            .iter()
            .filter_map(Param::register)
            .map(|it| (it, None)),
    );
    for &place in &places {
        for &result in &at(body, place).results {
            writers
                .entry(result)
                .and_modify(|it| *it = None)
                .or_insert(Some(place));
        }
    }
    // Where one write comes first on every path, the register has the same value as there.
    let writer = |register, (block, index): Place| {
        writers
            .get(&register)
            .copied()
            .flatten()
            .filter(|&(home, own)| match home == block {
                true => own < index,
                false => control.dominators.dominates(home, block),
            })
    };

    // For each sum on the way to an address, the register that it all starts from, and the distance.
    let mut peeled = FxHashMap::<Place, (Register, u64)>::default();
    for place in places {
        let load = at(body, place);
        let (
            Op::Matrix(MatrixOp::LoadTiles(_)),
            &[Operand::Register(mut address), Operand::Immediate(offset)],
        ) = (&load.op, &load.operands[..])
        else {
            continue;
        };
        let (mut user, mut sums, mut distance) = (place, Vec::new(), 0);
        while let Some(sum) = writer(address, user)
            && let Some((base, constant)) = as_sum(at(body, sum))
            && writer(base, sum).is_some()
        {
            if let Some(&known) = peeled.get(&sum) {
                (address, distance) = known;
                break;
            }
            sums.push((sum, constant));
            (address, user) = (base, sum);
        }
        for (sum, constant) in sums.into_iter().rev() {
            distance += constant;
            peeled.insert(sum, (address, distance));
        }
        let offset = (offset + distance) & u64::from(u32::MAX);
        let operands = [address.into(), Operand::Immediate(offset)];
        body.blocks[place.0].instructions[place.1].operands = operands.into_iter().collect();
    }
}

fn at(body: &Body, (block, index): Place) -> &Instruction {
    &body.blocks[block].instructions[index]
}

/// A register and a constant that give the same address in shared memory, which has 32 bits.
fn as_sum(instruction: &Instruction) -> Option<(Register, u64)> {
    use Operand::{Immediate, Register};
    match (&instruction.op, &instruction.operands[..]) {
        (Op::Integer(IntegerOp::Add, ty), &[Register(base), Immediate(constant)])
            if ty.bits() >= 32 =>
        {
            Some((base, constant & u64::from(u32::MAX)))
        }
        (Op::Move(ty), &[Register(base)]) if ty.bits() >= 32 => Some((base, 0)),
        (Op::Convert(it), &[Register(base)]) if !it.saturate && it.is_between_words() => {
            Some((base, 0))
        }
        _ => None,
    }
}
