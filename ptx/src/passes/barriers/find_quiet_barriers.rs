//! Finds out that barriers order nothing but shared memory, as in most kernels.
//!
//! A load after a barrier must avoid the scalar cache, since another warp may have written its
//! address. Not so if no thread can write global memory, or learn of a write, before any barrier.

use crate::{
    Result,
    analysis::closure,
    ir::{Block, Body, Instruction, MatrixOp, Module, Op, ResidentOp, Space, Strength, WarpOp},
};

pub fn run(module: &mut Module) -> Result<()> {
    let mut functions = module.functions.iter();
    let quiet = functions.all(|(_, function)| match (&function.body, &function.kernel) {
        (Some(body), Some(_)) => !publishes(body),
        (Some(body), None) => !body.instructions().any(synchronises),
        (None, _) => true,
    });
    module.has_quiet_barriers = quiet;
    Ok(())
}

/// Whether some path has a barrier after an instruction that it would have to publish.
fn publishes(body: &Body) -> bool {
    let within = |block: &Block| {
        let mut after = block.instructions.iter().skip_while(|it| !is_news(it));
        after.any(synchronises)
    };
    let successors = |block: &Block| block.terminator.successors().to_vec();
    let sources = body.blocks.values();
    let sources = sources.filter(|block| block.instructions.iter().any(is_news));
    let later = closure(sources.flat_map(successors), |id| {
        successors(&body.blocks[id])
    });
    body.blocks.values().any(within)
        || (later.into_iter()).any(|id| body.blocks[id].instructions.iter().any(synchronises))
}

fn synchronises(instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Barrier | Op::Warp(WarpOp::Sync) => true,
        Op::Matrix(op) => op.accesses_memory(),
        _ => false,
    }
}

/// Whether it may write global memory, or show that another thread has.
fn is_news(instruction: &Instruction) -> bool {
    let is_global = |space| matches!(space, Space::Generic | Space::Global);
    match instruction.op {
        Op::Store(access) => is_global(access.space),
        Op::Load(access) => access.strength != Strength::Weak && is_global(access.space),
        Op::Atomic(atomic) => is_global(atomic.space),
        Op::Matrix(MatrixOp::Store(_, space) | MatrixOp::Resident(ResidentOp::Store(_, space))) => {
            is_global(space)
        }
        Op::Matrix(_) | Op::Warp(_) | Op::Barrier | Op::ActiveMask | Op::NoUnroll => false,
        ref other => !other.is_pure(),
    }
}
