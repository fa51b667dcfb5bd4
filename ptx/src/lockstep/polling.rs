//! Finds the loops that wait for a write, and those among them whose write may be due from a lane
//! that lockstep holds back.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Analysis, Group, idle,
    sites::{ALL_LANES, Site},
};
use crate::{
    analysis::flow::Blocks,
    ir::{BlockId, Instruction, Op, Space, Strength},
};

#[derive(Default)]
pub struct Polls {
    /// The sites that a loop reads until they change.
    pub reads: Blocks,
    /// The reads and branches from which on lanes must take turns.
    pub starts: Vec<BlockId>,
    /// The first read that needs them to.
    pub first_held_up: Option<BlockId>,
}

pub fn find(analysis: &Analysis) -> Polls {
    let loops = idle::waiting_reads(analysis);
    let reads: Blocks = loops.iter().map(|&(read, _)| read).collect();
    let (mut starts, mut first_held_up) = (Vec::new(), None);
    if loops.is_empty() {
        return Polls::default();
    }

    // A poll that writes does so while it is in its loop, and holds nobody up.
    let after_loop = writes_ahead(analysis, &reads);
    let in_other_arm = writes_ahead(analysis, &Blocks::default());
    // Reads that await the same share the branches around them, so each is looked at once.
    let mut writing_arms = FxHashMap::default();
    for (read, apart) in loops {
        let awaited = Writes::awaited_by(analysis.site(read), analysis.group);
        if apart && after_loop[read.index()].overlaps(awaited) {
            starts.push(read);
        }
        let mut pending = Vec::from_iter(analysis.deciders(read));
        while let Some((branch, own_arm)) = pending.pop() {
            let arms = writing_arms.entry((branch, awaited)).or_insert_with(|| {
                pending.extend(analysis.deciders(branch));
                let writes = |arm: &BlockId| in_other_arm[arm.index()].overlaps(awaited);
                first_two(analysis.successors(branch).filter(writes))
            });
            if arms.iter().any(|&arm| arm != own_arm) && analysis.divergence.splits(branch) {
                starts.push(branch);
            }
        }
        if !starts.is_empty() {
            first_held_up.get_or_insert(read);
        }
    }
    Polls {
        reads,
        starts,
        first_held_up,
    }
}

/// That differ.
fn first_two(mut arms: impl Iterator<Item = BlockId>) -> SmallVec<[BlockId; 2]> {
    let first = arms.next();
    let second = arms.find(|&arm| Some(arm) != first);
    first.into_iter().chain(second).collect()
}

/// A set of kinds of write: to global or shared memory, and strong or weak.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Writes(u8);

impl Writes {
    fn new(space: Space, strong: bool, weak: bool) -> Self {
        let spaces = match space {
            Space::Global => 0b01,
            Space::Shared => 0b10,
            Space::Generic => 0b11,
            _ => 0,
        };
        Self((spaces * u8::from(strong)) | ((spaces * u8::from(weak)) << 2))
    }

    fn made_by(instruction: &Instruction) -> Self {
        match instruction.op {
            Op::Store(access) => {
                let weak = access.strength == Strength::Weak;
                Self::new(access.space, !weak, weak)
            }
            Op::Atomic(atomic) => Self::new(atomic.space, true, false),
            Op::Call(_) => Self::new(Space::Generic, true, true),
            _ => Self::default(),
        }
    }

    /// Programs often release a lock with a plain store, and seldom raise a flag with one for
    /// a lane of the same warp.
    fn awaited_by(read: &Instruction, group: Group) -> Self {
        match read.op {
            Op::Load(access) => Self::new(access.space, true, group == Group::Pair),
            Op::Atomic(atomic) => Self::new(atomic.space, true, true),
            _ => Self::default(),
        }
    }

    fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// For each block, the writes that a lane can make from there before its whole group must meet.
fn writes_ahead(analysis: &Analysis, ignored: &Blocks) -> Vec<Writes> {
    let meets = |block| match analysis.sites.at(block) {
        Some(Site::Exchange) if analysis.group == Group::Warp => {
            analysis.site(block).operands.last() == Some(&ALL_LANES)
        }
        site => matches!(site, Some(Site::Barrier { .. })),
    };
    let mut ahead = vec![Writes::default(); analysis.body.blocks.len()];
    let blocks = analysis
        .body
        .blocks
        .iter()
        .filter(|(id, _)| !ignored.contains(id));
    let mut pending: Vec<_> = blocks
        .flat_map(|(id, block)| {
            block
                .instructions
                .iter()
                .map(move |it| (id, Writes::made_by(it)))
        })
        .filter(|&(_, writes)| writes != Writes::default())
        .collect();
    while let Some((block, writes)) = pending.pop() {
        let known = &mut ahead[block.index()];
        if writes.0 & !known.0 != 0 && !meets(block) {
            known.0 |= writes.0;
            pending.extend(
                analysis
                    .flow
                    .predecessors(block)
                    .iter()
                    .map(|&it| (it, writes)),
            );
        }
    }
    ahead
}
