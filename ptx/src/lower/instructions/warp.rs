//! Exchanges among the threads of a warp.

use super::Decoder;
use crate::{
    Result,
    ir::{
        Op, Operand, Operands,
        Type::{self, B32, Pred},
        VoteMode, WarpOp,
    },
};

const ALL_LANES: Operand = Operand::Immediate(u32::MAX as u64);

pub fn shfl(d: &mut Decoder) -> Result<()> {
    let mode = d.modifiers.require("a mode")?;
    d.modifiers.ty(&[B32])?;
    let sources = sources_and_members(d, &[B32; 3])?;
    let results = d.destination_pair(&d.operands[0], B32)?;
    d.builder()
        .push(Op::Warp(WarpOp::Shuffle(mode)), results, sources);
    Ok(())
}

pub fn vote(d: &mut Decoder) -> Result<()> {
    let mode = d.modifiers.require("a mode")?;
    let ty = d.modifiers.ty(if mode == VoteMode::Ballot {
        &[B32]
    } else {
        &[Pred]
    })?;
    let sources = sources_and_members(d, &[Pred])?;
    let result = d.destination(&d.operands[0], ty)?;
    d.builder()
        .push(Op::Warp(WarpOp::Vote(mode)), [result], sources);
    Ok(())
}

pub fn activemask(d: &mut Decoder) -> Result<()> {
    d.modifiers.ty(&[B32])?;
    let ballot = Op::Warp(WarpOp::Vote(VoteMode::Ballot));
    d.computed(B32, &[], |b, _| {
        b.value(ballot, [Operand::Immediate(1), ALL_LANES])
    })
}

/// Reads what follows the destination. The forms without `.sync` take in all active lanes.
fn sources_and_members(d: &mut Decoder, types: &[Type]) -> Result<Operands> {
    let operands = d.operands.get(1..).unwrap_or_default();
    if d.modifiers.flag("sync") {
        return d.sources(operands, &[types, &[B32]].concat());
    }
    let mut sources = d.sources(operands, types)?;
    sources.push(ALL_LANES);
    Ok(sources)
}
