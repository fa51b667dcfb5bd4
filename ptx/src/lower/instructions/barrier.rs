//! `bar` and `barrier`.

use ptx_parser::ast;

use super::{Decoder, compare};
use crate::{
    Result,
    ir::{
        BarrierAction, BitOp, Comparison, NamedBarrier, Op, Operand, Operands,
        Type::{Pred, U32},
        WarpOp,
    },
};

const ZERO: Operand = Operand::Immediate(0);

/// `bar` is always aligned.
pub fn barrier(d: &mut Decoder, always_aligned: bool) -> Result<()> {
    if always_aligned && d.modifiers.flag("warp") {
        d.modifiers.require_flag("sync")?;
        return d.plain(Op::Warp(WarpOp::Sync));
    }
    let aligned = always_aligned || d.modifiers.flag("aligned");
    if !always_aligned && d.modifiers.flag("cluster") {
        return cluster(d, aligned);
    }
    d.modifiers.flag("cta");
    let action = if d.modifiers.flag("sync") {
        BarrierAction::Sync
    } else if d.modifiers.flag("arrive") {
        d.exactly::<2>()?;
        BarrierAction::Arrive
    } else if d.modifiers.flag("red") {
        return reduction(d, aligned);
    } else {
        return Err(d.modifiers.missing("`.sync`, `.arrive` or `.red`"));
    };
    let operands = number_and_count(d, d.operands)?;
    if action == BarrierAction::Arrive && operands[1] == ZERO {
        return Err(d.invalid("`.arrive` needs a thread count above 0"));
    }
    let barrier = Op::NamedBarrier(NamedBarrier { action, aligned });
    d.builder().push(barrier, [], operands);
    Ok(())
}

/// A cluster is one block, so its barrier is one more of the block's.
fn cluster(d: &mut Decoder, aligned: bool) -> Result<()> {
    let action = if d.modifiers.flag("arrive") {
        d.modifiers.any_flag(&["release", "relaxed"]);
        BarrierAction::Arrive
    } else {
        d.modifiers.require_flag("wait")?;
        d.modifiers.flag("acquire");
        BarrierAction::Wait
    };
    d.exactly::<0>()?;
    let barrier = Op::NamedBarrier(NamedBarrier { action, aligned });
    d.builder().push(barrier, [], [NamedBarrier::CLUSTER, ZERO]);
    Ok(())
}

fn reduction(d: &mut Decoder, aligned: bool) -> Result<()> {
    let counts = d.modifiers.flag("popc");
    let combiner = if counts {
        None
    } else {
        compare::take_combiner(d)
    };
    let ty = d.modifiers.ty(if counts { &[U32] } else { &[Pred] })?;
    // All agree when none dissents, so `.and` counts the dissenters.
    let (negate, comparison) = match combiner {
        Some(BitOp::And) => (true, Some(Comparison::Eq)),
        Some(BitOp::Or) => (false, Some(Comparison::Ne)),
        None if counts => (false, None),
        _ => return Err(d.modifiers.missing("`.popc`, `.and` or `.or`")),
    };
    let [result, barrier @ .., vote] = d.operands else {
        return Err(d.invalid("expected a destination, a barrier and a predicate"));
    };
    let mut operands = number_and_count(d, barrier)?;
    let (vote, result) = (d.source(vote, Pred)?, d.destination(result, ty)?);

    let mut b = d.builder();
    operands.push(match negate {
        true => b.value(Op::Bits(BitOp::Not, Pred), [vote]),
        false => vote,
    });
    let action = BarrierAction::Count;
    let count = b.value(Op::NamedBarrier(NamedBarrier { action, aligned }), operands);
    match comparison {
        Some(comparison) => b.push(Op::Compare(comparison, U32), [result], [count, ZERO]),
        None => b.push(Op::Move(U32), [result], [count]),
    }
    Ok(())
}

fn number_and_count(d: &mut Decoder, operands: &[ast::Operand]) -> Result<Operands> {
    let mut read = d.sources(operands, &[U32, U32][..operands.len().clamp(1, 2)])?;
    read.resize(2, ZERO);
    match read[..] {
        [Operand::Immediate(16..), _] => Err(d.invalid("barriers are numbered from 0 to 15")),
        [_, Operand::Immediate(count)] if !count.is_multiple_of(32) => {
            Err(d.invalid("a barrier's thread count must be a multiple of 32"))
        }
        _ => Ok(read),
    }
}
