//! `bar` and `barrier`.

use super::{Decoder, compare};
use crate::{
    Result,
    ir::{
        BitOp, Comparison, Op, Operand,
        Type::{Pred, U32},
        WarpOp,
    },
};

const COUNTED: &str = "barriers with a thread count are not supported";

/// A barrier that all threads take part in needs no number: they can only wait at one at a time.
pub fn barrier(d: &mut Decoder) -> Result<()> {
    let synchronises = d.modifiers.flag("sync");
    if synchronises && d.modifiers.flag("warp") {
        return d.plain(Op::Warp(WarpOp::Sync));
    }
    d.modifiers.flag("cta");
    d.modifiers.flag("aligned");
    if !synchronises {
        let reduces = d.modifiers.flag("red");
        return if reduces {
            reduction(d)
        } else {
            Err(d.modifiers.missing("`.sync` or `.red`"))
        };
    }
    if d.operands.len() == 2 {
        return Err(d.unsupported(COUNTED));
    }
    d.sources(d.operands, &[U32])?;
    d.builder().push(Op::Barrier, [], []);
    Ok(())
}

fn reduction(d: &mut Decoder) -> Result<()> {
    let counts = d.modifiers.flag("popc");
    let combiner = if counts {
        None
    } else {
        compare::take_combiner(d)
    };
    let ty = d.modifiers.ty(if counts { &[U32] } else { &[Pred] })?;
    if d.operands.len() == 4 {
        return Err(d.unsupported(COUNTED));
    }
    // All agree when none dissents, so `.and` counts the dissenters.
    let (negate, comparison) = match combiner {
        Some(BitOp::And) => (true, Some(Comparison::Eq)),
        Some(BitOp::Or) => (false, Some(Comparison::Ne)),
        None if counts => (false, None),
        _ => return Err(d.modifiers.missing("`.popc`, `.and` or `.or`")),
    };
    d.computed(ty, &[U32, Pred], |b, x| {
        let vote = if negate {
            b.value(Op::Bits(BitOp::Not, Pred), [x[1]])
        } else {
            x[1]
        };
        let count = b.value(Op::BarrierCount, [vote]);
        comparison.map_or(count, |comparison| {
            b.value(Op::Compare(comparison, U32), [count, Operand::Immediate(0)])
        })
    })
}
