//! Keeps matrices in the layout of the GPU's matrix unit from their loads to their stores.
//!
//! NVIDIA's layouts are others, and dealing them out costs dozens of exchanges for each product. So a
//! product takes and gives [`Resident`] matrices, and each comes from where it is cheapest: from an
//! earlier product, straight from memory, or from a shadow that carries it from block to block. The
//! fragments' own registers still get all their values, and those that nothing reads are dropped.

mod agreement;
mod block;
mod control;
mod loads;
mod offsets;
mod pairs;
mod rewriter;

use self::{control::Control, rewriter::Rewriter};
#[cfg(doc)]
use crate::ir::Resident;
use crate::{
    Result,
    analysis::effort::Effort,
    ir::{Instruction, Lineup, MatrixOp, MatrixProduct, Module, Op},
};

pub fn run(module: &mut Module) -> Result<()> {
    let Some(lineup) = module.family.and_then(Lineup::of) else {
        return Ok(());
    };
    for (_, function) in module.functions.iter_mut() {
        if let Some(body) = &mut function.body
            && body.instructions().any(|it| product(it).is_some())
        {
            let control = Control::new(body, Effort::allowed_for(body));
            control.effort.verdict(function.span)?;
            offsets::peel(body, &control);
            Rewriter::new(body, &control, lineup).run();
            control.effort.verdict(function.span)?;
        }
    }
    Ok(())
}

/// A product that the unit can take.
fn product(instruction: &Instruction) -> Option<MatrixProduct> {
    match instruction.op {
        Op::Matrix(MatrixOp::Multiply(product)) if Lineup::takes(product) => Some(product),
        _ => None,
    }
}
