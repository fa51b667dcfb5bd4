//! `shfl`. A pattern that is the same on every run needs no trip through the LDS unit.
//!
//! The members run in lockstep, and a read from any other lane is unspecified. So the mask has
//! nothing to say.

use inkwell::IntPredicate;
use smallvec::smallvec;

use super::{Value, Values, lanes};
use crate::ir::{ShuffleMode, Type, WARP_LANES, WarpLayout};

/// DPP works within rows of so many lanes.
const ROW: u32 = 16;
const DPP_ROW_XMASK: u32 = 0x160;

pub fn emit<'b>(mode: ShuffleMode, [value, selector, bounds]: [Value<'b>; 3]) -> Values<'b> {
    let builder = value.builder;
    let (source, in_range) = route(mode, lanes::in_warp(builder), selector, bounds);
    // LLVM's builder folds what is made of constants.
    let fixed = Pattern::of(|lane| {
        route(mode, builder.u32(lane), selector, bounds)
            .0
            .as_constant()
    });
    let read = match fixed {
        Some(pattern) => pattern.read(value),
        None => lanes::read(value, source),
    };
    smallvec![read, in_range]
}

/// The lane that `own` reads, and whether that is the one it asked for.
fn route<'b>(
    mode: ShuffleMode,
    own: Value<'b>,
    selector: Value<'b>,
    bounds: Value<'b>,
) -> (Value<'b>, Value<'b>) {
    let selector = selector & 31;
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
    (in_range.select(source, own), in_range)
}

/// Each lane reads `(lane & kept) ^ flipped`: a butterfly, or a broadcast within segments.
#[derive(Clone, Copy)]
struct Pattern {
    kept: u32,
    flipped: u32,
}

impl Pattern {
    fn of(source: impl Fn(u32) -> Option<u64>) -> Option<Self> {
        let source = |lane| u32::try_from(source(lane)?).ok();
        let flipped = source(0)?;
        let kept = source(WARP_LANES - 1)? ^ flipped;
        let pattern = Self { kept, flipped };
        (0..WARP_LANES)
            .all(|lane| source(lane) == Some(pattern.source(lane)))
            .then_some(pattern)
    }

    fn source(self, lane: u32) -> u32 {
        (lane & self.kept) ^ self.flipped
    }

    /// But for a broadcast to the whole wave, an inactive lane reads as zero.
    fn read(self, value: Value) -> Value {
        let builder = value.builder;
        let word = [builder.ty(Type::B32)];
        let (zero, yes, no) = (builder.u32(0), builder.bool(true), builder.bool(false));
        let dpp = |control| {
            let (control, all) = (builder.u32(control), builder.u32(0xf));
            builder.intrinsic(
                "llvm.amdgcn.update.dpp",
                &word,
                &[zero, value, control, all, all, yes],
            )
        };
        let Self { kept, flipped } = self;
        let is_butterfly = kept == WARP_LANES - 1 && builder.target.family.is_rdna();

        if kept == 0 && builder.warps != WarpLayout::Paired {
            builder.intrinsic(
                "llvm.amdgcn.readlane",
                &word,
                &[value, builder.u32(flipped)],
            )
        } else if kept | 3 == WARP_LANES - 1 && flipped < 4 {
            dpp((0..4).map(|lane| self.source(lane) << (2 * lane)).sum())
        } else if is_butterfly && flipped < ROW {
            dpp(DPP_ROW_XMASK | flipped)
        } else if is_butterfly && flipped == ROW {
            let [low, high] = [0x7654_3210, 0xfedc_ba98].map(|lanes| builder.u32(lanes));
            builder.intrinsic(
                "llvm.amdgcn.permlanex16",
                &word,
                &[value, value, low, high, no, yes],
            )
        } else {
            builder.intrinsic(
                "llvm.amdgcn.ds.swizzle",
                &[],
                &[value, builder.u32(kept | flipped << 10)],
            )
        }
    }
}
