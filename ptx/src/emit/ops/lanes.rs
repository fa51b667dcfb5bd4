//! Where a thread is in its wave. Only this file knows what each [`WarpLayout`] means in code.

use super::{Builder, Value, special};
use crate::ir::{Axis, Type, WARP_LANES, WarpLayout};

const HALF: i64 = WARP_LANES as i64;

/// The lane's number in its warp.
pub fn in_warp<'b>(builder: &'b Builder<'b>) -> Value<'b> {
    match builder.warps {
        WarpLayout::Paired => in_wave(builder) & (HALF - 1),
        WarpLayout::Whole | WarpLayout::Alone => in_wave(builder),
    }
}

/// The lane's number in its wave.
pub fn in_wave<'b>(builder: &'b Builder<'b>) -> Value<'b> {
    let count = |name, below| builder.intrinsic(name, &[], &[builder.u32(u32::MAX), below]);
    let lower = count("llvm.amdgcn.mbcnt.lo", builder.u32(0));
    match builder.warps {
        WarpLayout::Paired => count("llvm.amdgcn.mbcnt.hi", lower) & (2 * HALF - 1),
        WarpLayout::Whole | WarpLayout::Alone => lower & (HALF - 1),
    }
}

/// The number in the wave of a lane of the own warp.
pub fn to_wave(lane: Value) -> Value {
    match lane.builder.warps {
        WarpLayout::Paired => (in_wave(lane.builder) & HALF) | lane,
        WarpLayout::Whole | WarpLayout::Alone => lane,
    }
}

/// The 32-bit `value` of another lane of the warp, which must be active.
pub fn read<'b>(value: Value<'b>, lane: Value<'b>) -> Value<'b> {
    read_in_wave(value, to_wave(lane))
}

pub fn read_in_wave<'b>(value: Value<'b>, lane: Value<'b>) -> Value<'b> {
    let builder = value.builder;
    builder.intrinsic("llvm.amdgcn.ds.bpermute", &[], &[lane << 2, value])
}

/// The active lanes of the warp whose vote is set.
pub fn ballot(vote: Value) -> Value {
    own_part(ballot_in_wave(vote))
}

/// It has a bit for each lane of the wave.
pub fn ballot_in_wave(vote: Value) -> Value {
    let builder = vote.builder;
    let mask = match builder.warps {
        WarpLayout::Whole => Type::B32,
        WarpLayout::Paired | WarpLayout::Alone => Type::B64,
    };
    builder.intrinsic("llvm.amdgcn.ballot", &[builder.ty(mask)], &[vote])
}

/// The warp's 32 bits of a mask of the wave's lanes.
pub fn own_part(mask: Value) -> Value {
    let builder = mask.builder;
    let lowered = match builder.warps {
        WarpLayout::Paired => mask >> (in_wave(builder) & HALF).resize(Type::B64, false),
        WarpLayout::Whole | WarpLayout::Alone => mask,
    };
    lowered.resize(Type::B32, false)
}

/// `%ntid`.
pub fn block_side<'b>(builder: &'b Builder<'b>, axis: Axis) -> Value<'b> {
    let side = special::workgroup_side(builder, axis);
    match (builder.warps, axis) {
        (WarpLayout::Alone, Axis::X) => side >> 1,
        _ => side,
    }
}

/// `%tid`.
pub fn thread_id<'b>(builder: &'b Builder<'b>, axis: Axis) -> Value<'b> {
    if builder.warps != WarpLayout::Alone {
        return special::workitem_id(builder, axis);
    }
    let [width, height] = [Axis::X, Axis::Y].map(|axis| block_side(builder, axis));
    let (row, x) = divide(thread_rank(builder), width);
    match axis {
        Axis::X => x,
        Axis::Y => divide(row, height).1,
        Axis::Z => divide(row, height).0,
    }
}

/// The thread's number in its block, of which each 32 make a warp.
pub fn thread_rank<'b>(builder: &'b Builder<'b>) -> Value<'b> {
    let rank = workitem_rank(builder);
    match builder.warps {
        WarpLayout::Alone => ((rank >> 1) & -HALF) | (rank & (HALF - 1)),
        WarpLayout::Whole | WarpLayout::Paired => rank,
    }
}

/// Whether the lane has a thread to run, if some have none. A workgroup of twice the block's size
/// has the lanes for all threads in the lower halves of its waves, and may have some more there.
pub fn has_thread<'b>(builder: &'b Builder<'b>) -> Option<Value<'b>> {
    (builder.warps == WarpLayout::Alone).then(|| {
        let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| block_side(builder, axis));
        (workitem_rank(builder) & HALF).eq(0) & thread_rank(builder).lt(x * y * z)
    })
}

fn workitem_rank<'b>(builder: &'b Builder<'b>) -> Value<'b> {
    let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| special::workitem_id(builder, axis));
    let [width, height] = [Axis::X, Axis::Y].map(|axis| special::workgroup_side(builder, axis));
    (z * height + y) * width + x
}

/// The quotient and the remainder of a thread's number by a block's side, which is never zero.
/// LLVM divides numbers that it knows to be short in a few instructions.
fn divide<'b>(number: Value<'b>, side: Value<'b>) -> (Value<'b>, Value<'b>) {
    let number = number & 0xffff;
    let quotient = number.binary(inkwell::values::InstructionOpcode::UDiv, side);
    (quotient, number - quotient * side)
}
