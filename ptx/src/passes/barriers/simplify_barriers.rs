//! Finds the barriers that only look partial: those whose count is the whole block, and an arrival
//! at the cluster's that the wait follows at once. The hardware's barrier can serve both.

use crate::{
    Result,
    ir::{BarrierAction, Module, NamedBarrier, Op, Operand},
};

pub fn run(module: &mut Module) -> Result<()> {
    if !module
        .instructions()
        .any(|it| it.barrier_action().is_some())
    {
        return Ok(());
    }
    let whole = module
        .block_shape()
        .map(|sides| sides.into_iter().fold(1, u32::saturating_mul));
    let whole = whole.map(|size| Operand::Immediate(size.into()));

    for body in module.bodies_mut() {
        body.rewrite(|builder, mut barrier| {
            let waits = matches!(
                barrier.barrier_action(),
                Some(BarrierAction::Sync | BarrierAction::Count)
            );
            if waits && Some(barrier.operands[1]) == whole {
                barrier.operands[1] = Operand::Immediate(0);
            }
            if let Op::NamedBarrier(NamedBarrier {
                action: own @ BarrierAction::Wait,
                ..
            }) = &mut barrier.op
                && let Some(last) = builder.instructions.last()
                && last.barrier_action() == Some(BarrierAction::Arrive)
                && last.operands == barrier.operands
            {
                *own = BarrierAction::Sync;
                builder.instructions.pop();
            }
            builder.instructions.push(barrier);
        });
    }
    Ok(())
}
