//! Shuffles, votes, matches and reductions. A warp is one wave of 32 lanes.

use inkwell::IntPredicate;
use smallvec::smallvec;

use super::{Builder, Value, Values, atomic::Among, barrier, library};
use crate::ir::{ShuffleMode, Type, VoteMode, WarpOp};

pub fn emit<'b>(builder: &'b Builder<'b>, op: WarpOp, x: &[Value<'b>]) -> Values<'b> {
    match op {
        // The members run in lockstep, and a read from any other lane is unspecified. So the mask
        // has nothing to say to these two.
        WarpOp::Shuffle(mode) => shuffle(mode, x[0], x[1], x[2]),
        WarpOp::Sync => {
            synchronise(builder);
            Values::new()
        }
        WarpOp::Vote(mode) => smallvec![vote(mode, x[0], x[1])],
        WarpOp::Match(_) => {
            let value = x[0].resize(Type::B64, false);
            smallvec![library::value(builder, "warp.peers", &[value]) & x[1]]
        }
        WarpOp::Reduce(op) => smallvec![library::value(builder, &format!("warp.{op}"), x)],
    }
}

pub fn lane<'b>(builder: &'b Builder<'b>) -> Value<'b> {
    builder.intrinsic(
        "llvm.amdgcn.mbcnt.lo",
        &[],
        &[builder.u32(u32::MAX), builder.u32(0)],
    ) & 31
}

/// The 32-bit `value` of another lane, which must be active.
pub fn read_lane<'b>(value: Value<'b>, lane: Value<'b>) -> Value<'b> {
    let builder = value.builder;
    builder.intrinsic("llvm.amdgcn.ds.bpermute", &[], &[lane << 2, value])
}

/// Orders memory among the active lanes. It costs no instruction.
pub fn synchronise<'b>(builder: &'b Builder<'b>) {
    barrier(builder, Among::Warp, "llvm.amdgcn.wave.barrier");
}

fn shuffle<'b>(
    mode: ShuffleMode,
    value: Value<'b>,
    selector: Value<'b>,
    bounds: Value<'b>,
) -> Values<'b> {
    let builder = value.builder;
    let (own, selector) = (lane(builder), selector & 31);
    let segment = (bounds >> 8) & 31;
    let first = own & segment;
    let limit = first | (bounds & 31 & !segment);

    let (source, within) = match mode {
        ShuffleMode::Up => (own - selector, IntPredicate::SGE),
        ShuffleMode::Down => (own + selector, IntPredicate::SLE),
        ShuffleMode::Bfly => (own ^ selector, IntPredicate::SLE),
        ShuffleMode::Idx => (first | (selector & !segment), IntPredicate::SLE),
    };
    let in_range = source.compare_integers(within, limit);
    smallvec![read_lane(value, in_range.select(source, own)), in_range]
}

/// The active lanes whose vote is set.
pub fn ballot(vote: Value) -> Value {
    let builder = vote.builder;
    builder.intrinsic("llvm.amdgcn.ballot", &[builder.ty(Type::B32)], &[vote])
}

fn vote<'b>(mode: VoteMode, predicate: Value<'b>, members: Value<'b>) -> Value<'b> {
    let ballot = |votes| ballot(votes) & members;
    match mode {
        VoteMode::Ballot => ballot(predicate),
        VoteMode::Any => ballot(predicate).ne(0),
        VoteMode::All => ballot(!predicate).eq(0),
        VoteMode::Uni => ballot(predicate).eq(0) | ballot(!predicate).eq(0),
    }
}
