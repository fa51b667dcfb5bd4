//! Replaces compare-and-swap loops with the hardware's atomics, wherever those cannot be lost.
//!
//! Most GPUs drop all but a few atomics on pinned, managed and peer memory. So an atomic becomes native
//! if its address stems from a variable, or from an argument, which the kernel then lists. The driver
//! looks at those on each launch, and takes code without this pass unless all are the device's own.

mod provenance;

use std::mem;

use zluda_target::Family;

use self::provenance::{Provenance, Source};
use crate::{
    Result,
    ir::{
        Atomic, AtomicOp, Block, BlockId, Body, Comparison, FloatOp, Instruction, Kernel, Module,
        Op, Operand, Scope, Space, Terminator,
        Type::{F32, F64},
    },
};

/// 2⁻¹⁰¹. PTX's global addition flushes subnormals, and the hardware's may not. With a term of at least
/// this size that cannot show: a subnormal is lost in the rounding, and no sum is one.
const LEAST_TERM: u64 = (127 - 101) << 23;
const NEGATIVE_ZERO: u64 = 1 << 31;

/// Where a GPU's own instruction for an atomic works.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    OwnMemory,
    Everywhere,
}

/// `None` if there is no such instruction, or if it is used already.
fn reach(atomic: Atomic, family: Family) -> Option<Reach> {
    use {AtomicOp::*, Family::*};
    if atomic.scope == Scope::Sys || !matches!(atomic.space, Space::Generic | Space::Global) {
        return None;
    }
    match (atomic.op, atomic.ty, family) {
        (Add, F32, Rdna4 | Cdna3) | (Add, F64, Cdna3) => Some(Reach::Everywhere),
        (Add, F32, Rdna3 | Cdna2) | (Add, F64, Cdna2) => Some(Reach::OwnMemory),
        (Add | Cas | Exch, ..) | (.., Rdna4 | Cdna3) => None,
        (_, ty, _) => (!ty.is_float() && atomic.scope == Scope::Gpu).then_some(Reach::OwnMemory),
    }
}

pub fn run(module: &mut Module) -> Result<()> {
    let Some(family) = module.family else {
        return Ok(());
    };
    let could_gain = |instruction: &Instruction| match instruction.op {
        Op::Atomic(atomic) => reach(atomic, family).is_some(),
        _ => false,
    };
    for (_, function) in module.functions.iter_mut() {
        let Some(body) = &mut function.body else {
            continue;
        };
        if body.instructions().any(could_gain) {
            let mut rewriter = Rewriter {
                family,
                provenance: Provenance::new(body, function.kernel.as_ref(), &module.variables),
                // The room for a grid that waits for itself is counted for one variant.
                kernel: function
                    .kernel
                    .as_mut()
                    .filter(|it| !it.takes_grid_workspace),
            };
            body.blocks.ids().for_each(|id| rewriter.block(body, id));
        }
    }
    Ok(())
}

struct Rewriter<'m> {
    family: Family,
    provenance: Provenance<'m>,
    kernel: Option<&'m mut Kernel>,
}

impl Rewriter<'_> {
    fn block(&mut self, body: &mut Body, mut current: BlockId) {
        let old = mem::take(&mut body.blocks[current]);
        for mut instruction in old.instructions {
            if let Op::Atomic(atomic) = instruction.op
                && self.can_be_native(atomic, instruction.operands[0])
            {
                let native = Op::Atomic(Atomic {
                    is_native: true,
                    ..atomic
                });
                if atomic.ty == F32 {
                    current = add_exactly(body, current, instruction, native);
                    continue;
                }
                instruction.op = native;
            }
            body.blocks[current].instructions.push(instruction);
        }
        body.blocks[current].terminator = old.terminator;
    }

    fn can_be_native(&mut self, atomic: Atomic, address: Operand) -> bool {
        let Some(reach) = reach(atomic, self.family) else {
            return false;
        };
        match (self.provenance.of(address), reach, &mut self.kernel) {
            (Source::OwnVariable, ..) | (Source::Argument(_), Reach::Everywhere, _) => true,
            (Source::Argument(pointer), _, Some(kernel)) => {
                if !kernel.atomic_pointers.contains(&pointer) {
                    kernel.atomic_pointers.push(pointer);
                }
                true
            }
            _ => (reach, atomic.space) == (Reach::Everywhere, Space::Global),
        }
    }
}

/// A lane with a tiny term adds it in a loop, and then -0 with the others, which changes no number.
/// That makes the branch half as dear as one with two arms. Gives the block in which the code goes on.
fn add_exactly(body: &mut Body, block: BlockId, addition: Instruction, native: Op) -> BlockId {
    let (span, address, term) = (addition.span, addition.operands[0], addition.operands[1]);
    let [looped, after] = [(); 2].map(|()| body.blocks.add(Block::default()));

    let b = &mut body.builder(block, span);
    let rest = b.values(Op::Move(F32), [term])[0];
    let size = b.value(Op::Float(FloatOp::Abs, F32), [term]);
    let least = Operand::Immediate(LEAST_TERM);
    let is_tiny = b.values(Op::Compare(Comparison::Lt, F32), [size, least])[0];
    body.blocks[block].terminator = Terminator::Branch(is_tiny, [looped, after]);

    let b = &mut body.builder(looped, span);
    let before_loop = b.value(addition.op, [address, term]);
    b.push(Op::Move(F32), [rest], [Operand::Immediate(NEGATIVE_ZERO)]);
    body.blocks[looped].terminator = Terminator::Jump(after);

    let b = &mut body.builder(after, span);
    let before = b.value(native, [address, rest.into()]);
    b.push(
        Op::Select(F32),
        addition.results,
        [before_loop, before, is_tiny.into()],
    );
    after
}
