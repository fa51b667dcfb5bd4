//! Exchanges among the threads of a warp.

use super::Decoder;
use crate::{
    Result,
    ir::{
        AtomicOp, BitOp, Builder, Comparison, Op, Operand, Operands, Reduction, SpecialRegister,
        Type::{self, B32, B64, Pred, S32, U32},
        VoteMode, WarpOp,
    },
};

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
    d.plain(Op::ActiveMask)
}

pub fn match_values(d: &mut Decoder) -> Result<()> {
    let all = d.modifiers.flag("all");
    if !all && !d.modifiers.flag("any") {
        return Err(d.modifiers.missing("`.any` or `.all`"));
    }
    let ty = d.modifiers.ty(&[B32, B64])?;
    d.modifiers.require_flag("sync")?;
    let peers = Op::Warp(WarpOp::Match(ty));
    if !all {
        return d.plain(peers);
    }
    let [result, value, members] = d.exactly()?;
    let (value, members) = (d.source(value, ty)?, d.source(members, B32)?);
    let [mask, agreed] = d.destination_pair(result, B32)?;

    let mut b = d.builder();
    let peers = b.value(peers, [value, members]);
    let present = present(&mut b, members);
    b.push(Op::Compare(Comparison::Eq, U32), [agreed], [peers, present]);
    let choices = [peers, Operand::Immediate(0), agreed.into()];
    b.push(Op::Select(B32), [mask], choices);
    Ok(())
}

pub fn redux(d: &mut Decoder) -> Result<()> {
    d.modifiers.require_flag("sync")?;
    let op = d.modifiers.require("an operation")?;
    let ty = d.modifiers.ty(match op {
        AtomicOp::And | AtomicOp::Or | AtomicOp::Xor => &[B32],
        _ => &[U32, S32],
    })?;
    let reduction = match (op, ty.is_signed()) {
        (AtomicOp::Add, _) => Reduction::Add,
        (AtomicOp::And, _) => Reduction::And,
        (AtomicOp::Or, _) => Reduction::Or,
        (AtomicOp::Xor, _) => Reduction::Xor,
        (AtomicOp::Min, false) => Reduction::UMin,
        (AtomicOp::Max, false) => Reduction::UMax,
        (AtomicOp::Min, true) => Reduction::SMin,
        (AtomicOp::Max, true) => Reduction::SMax,
        _ => return Err(d.invalid(format!("`redux` cannot do `.{op}`"))),
    };
    d.plain(Op::Warp(WarpOp::Reduce(reduction)))
}

/// The leader is the lowest member.
pub fn elect(d: &mut Decoder) -> Result<()> {
    d.modifiers.require_flag("sync")?;
    let [result, members] = d.exactly()?;
    let members = d.source(members, B32)?;
    let [leader, elected] = d.destination_pair(result, B32)?;

    let mut b = d.builder();
    let present = present(&mut b, members);
    let reversed = b.value(Op::Bits(BitOp::Brev, B32), [present]);
    b.push(Op::Bits(BitOp::Clz, B32), [leader], [reversed]);
    let lane = b.value(Op::Special(SpecialRegister::LaneId), []);
    let is_leader = Op::Compare(Comparison::Eq, U32);
    b.push(is_leader, [elected], [lane, leader.into()]);
    Ok(())
}

/// The members that have not ended.
fn present(b: &mut Builder, members: Operand) -> Operand {
    let ballot = Op::Warp(WarpOp::Vote(VoteMode::Ballot));
    b.value(ballot, [Operand::Immediate(1), members])
}

/// Reads what follows the destination. The forms without `.sync` take in all active lanes.
fn sources_and_members(d: &mut Decoder, types: &[Type]) -> Result<Operands> {
    let operands = d.operands.get(1..).unwrap_or_default();
    if d.modifiers.flag("sync") {
        return d.sources(operands, &[types, &[B32]].concat());
    }
    let mut sources = d.sources(operands, types)?;
    sources.push(d.builder().value(Op::ActiveMask, []));
    Ok(sources)
}
