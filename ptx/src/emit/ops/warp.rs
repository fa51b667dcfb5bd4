//! Shuffles, votes, matches and reductions.

use inkwell::IntPredicate;
use smallvec::smallvec;

use super::{Builder, Value, Values, atomic::Among, barrier, lanes, library};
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
    let (own, selector) = (lanes::in_warp(builder), selector & 31);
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
    smallvec![lanes::read(value, in_range.select(source, own)), in_range]
}

fn vote<'b>(mode: VoteMode, predicate: Value<'b>, members: Value<'b>) -> Value<'b> {
    let ballot = |votes| lanes::ballot(votes) & members;
    match mode {
        VoteMode::Ballot => ballot(predicate),
        VoteMode::Any => ballot(predicate).ne(0),
        VoteMode::All => ballot(!predicate).eq(0),
        VoteMode::Uni => ballot(predicate).eq(0) | ballot(!predicate).eq(0),
    }
}
