//! Operations across a warp.

use smallvec::smallvec;

use super::{Builder, Value, Values, atomic::Among, barrier, lanes, library, shuffle};
use crate::ir::{Type, VoteMode, WarpOp};

pub fn emit<'b>(builder: &'b Builder<'b>, op: WarpOp, x: &[Value<'b>]) -> Values<'b> {
    match op {
        WarpOp::Shuffle(mode) => shuffle::emit(mode, [x[0], x[1], x[2]]),
        // The members run in lockstep, so the mask has nothing to say.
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

fn vote<'b>(mode: VoteMode, predicate: Value<'b>, members: Value<'b>) -> Value<'b> {
    let ballot = |votes| lanes::ballot(votes) & members;
    match mode {
        VoteMode::Ballot => ballot(predicate),
        VoteMode::Any => ballot(predicate).ne(0),
        VoteMode::All => ballot(!predicate).eq(0),
        VoteMode::Uni => ballot(predicate).eq(0) | ballot(!predicate).eq(0),
    }
}
