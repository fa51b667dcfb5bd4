//! Finds the loops that wait for a write, and those among them whose write may be due from a lane
//! that lockstep holds back.

use rustc_hash::FxHashSet;

use super::{
    Analysis, Group,
    dependence::{Node, Value},
    sites::{ALL_LANES, Site, counts},
};
use crate::{
    analysis::{closure, flow::Blocks},
    ir::{AtomicOp, BlockId, Instruction, Op, Operand, Space, Strength},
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
    let loops: Vec<_> = candidates(analysis)
        .filter_map(|read| Some((read, leaves_apart(analysis, read)?)))
        .collect();
    let reads: Blocks = loops.iter().map(|&(read, _)| read).collect();
    let (mut starts, mut first_held_up) = (Vec::new(), None);
    if loops.is_empty() {
        return Polls::default();
    }

    // A poll that writes does so while it is in its loop, and holds nobody up.
    let after_loop = writes_ahead(analysis, &reads);
    let in_other_arm = writes_ahead(analysis, &Blocks::default());
    for (read, apart) in loops {
        let awaited = Writes::awaited_by(analysis.site(read), analysis.group);
        if apart && after_loop[read.index()].overlaps(awaited) {
            starts.push(read);
        }
        let deciders = |block| analysis.flow.deciders(block).iter().copied();
        for (branch, own_arm) in closure(deciders(read), |(branch, _)| deciders(branch)) {
            let mut others = analysis.successors(branch).filter(|&arm| arm != own_arm);
            let writes = others.any(|arm| in_other_arm[arm.index()].overlaps(awaited));
            if writes && analysis.divergence.splits(branch) {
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

/// The reads that some branch depends on.
fn candidates(analysis: &Analysis) -> impl Iterator<Item = BlockId> {
    let Analysis {
        dependences,
        flow,
        sites,
        ..
    } = analysis;
    let values = flow
        .order
        .iter()
        .flat_map(|&block| dependences.in_block(block));
    let branches = values
        .copied()
        .filter(|&it| matches!(dependences.node(it), Node::Branch(_)));
    let deciding = closure(branches, |it| dependences.sources(it));
    flow.order.iter().copied().filter(move |&block| {
        sites.at(block) == Some(Site::Read)
            && flow.is_in_loop(block)
            && deciding.contains(&dependences.in_block(block)[0])
            && !advances_counter(analysis, block)
    })
}

/// A debug build hands even a literal zero to the atomic through calls.
fn advances_counter(analysis: &Analysis, site: BlockId) -> bool {
    let dependences = analysis.dependences;
    if !matches!(analysis.site(site).op, Op::Atomic(it) if counts(it.op)) {
        return false;
    }
    let copies = |it: &Instruction| match it.op {
        Op::Load(access) | Op::Store(access) => access.space == Space::Local,
        _ => matches!(it.op, Op::Move(_)),
    };
    let sources = closure(dependences.operand(site, 1), |value| {
        let follows = dependences.instruction(value).is_none_or(copies);
        dependences.sources(value).filter(move |_| follows)
    });
    let mut makers = sources
        .into_iter()
        .filter_map(|it| dependences.instruction(it));
    makers.any(|it| !copies(it) || matches!(it.operands.last(), Some(Operand::Immediate(1..))))
}

/// If a loop repeats `read` until it sees a change, gives whether lanes may leave at different times.
fn leaves_apart(analysis: &Analysis, read: BlockId) -> Option<bool> {
    let dependences = analysis.dependences;
    let cycle = idle_cycle(analysis, read);
    let within = |value| {
        dependences
            .block(value)
            .is_none_or(|it| cycle.contains(&it))
    };
    let tainted =
        |starts: Vec<Value>| closure(starts, |it| dependences.users(it).filter(|&it| within(it)));
    let branches = |values: FxHashSet<Value>| -> Vec<BlockId> {
        let branch = |value| match dependences.node(value) {
            Node::Branch(block) => Some(*block),
            _ => None,
        };
        values.into_iter().filter_map(branch).collect()
    };

    let mut deciding = branches(tainted(dependences.in_block(read).to_vec()));
    if !deciding.is_empty() {
        // The outcome may also reach the loop's test through a flag that one arm sets.
        let values = cycle.iter().flat_map(|&block| dependences.in_block(block));
        let flags = values.copied().filter(|&value| {
            dependences.instruction(value).is_some_and(|it| {
                matches!(
                    (&it.op, &it.operands[..]),
                    (Op::Move(_), [Operand::Immediate(_)])
                )
            }) && dependences.block(value).is_some_and(|block| {
                let mut deciders = analysis.flow.deciders(block).iter();
                deciders.any(|(branch, _)| deciding.contains(branch))
            })
        });
        deciding.extend(branches(tainted(flags.collect())));
    }
    // A loop around the one that waits is idle too, so the way out may lie within the cycle.
    let deciders = |block| {
        let all = analysis.flow.deciders(block).iter();
        all.map(|&(branch, _)| branch)
            .filter(|it| cycle.contains(it))
    };
    let repeating = closure(deciders(read), deciders);
    deciding.retain(|&branch| {
        repeating.contains(&branch) || analysis.successors(branch).any(|arm| !cycle.contains(&arm))
    });
    let apart = deciding.iter().any(|&it| analysis.divergence.splits(it));
    (!deciding.is_empty()).then_some(apart)
}

/// The blocks on the ways from `read` back to itself on which the thread gets no further: it meets
/// no barrier, moves to no other address, and does not retry an update that another has beaten.
fn idle_cycle(analysis: &Analysis, read: BlockId) -> Blocks {
    let dependences = analysis.dependences;
    let address = origins(analysis, read, 0, |_| true);
    // What was read may choose whether to move on, without a branch.
    let selects = |&value: &Value| {
        let instruction = dependences.instruction(value);
        instruction.is_some_and(|it| matches!(it.op, Op::Select(_)))
    };
    let may_stay = address.contains(&dependences.in_block(read)[0]) && address.iter().any(selects);
    let steps = address.into_iter().filter(|_| !may_stay).filter(|&value| {
        let moves = |it: &Instruction| matches!(it.op, Op::Move(_) | Op::Select(_));
        dependences.is_recurrent(value) && !dependences.instruction(value).is_some_and(moves)
    });
    let steps: Blocks = steps.filter_map(|value| dependences.block(value)).collect();
    let idles = |block: &BlockId| {
        !steps.contains(block) && !analysis.sites.is_barrier(*block) && !retries(analysis, *block)
    };
    let next = |block| {
        analysis
            .successors(block)
            .filter(|it| analysis.flow.share_loop(read, *it))
            .filter(idles)
    };
    let ahead = closure(next(read), next);
    let previous = |block| {
        analysis
            .flow
            .predecessors(block)
            .iter()
            .copied()
            .filter(|it| ahead.contains(it))
    };
    closure(ahead.get(&read).copied(), previous)
}

/// Whether `block` swaps on a value that was read from memory. One of the lanes that do always wins,
/// unless they expect a bit to have changed, such as a lock's.
fn retries(analysis: &Analysis, block: BlockId) -> bool {
    let reads_memory = |it: &Instruction| match it.op {
        Op::Load(access) => {
            access.strength != Strength::Weak
                || matches!(access.space, Space::Global | Space::Shared)
        }
        _ => matches!(it.op, Op::Atomic(_)),
    };
    let keeps_bits = |it: &Instruction| !matches!(it.op, Op::Bits(..));
    analysis.sites.at(block).is_some()
        && matches!(analysis.site(block).op, Op::Atomic(it) if it.op == AtomicOp::Cas)
        && origins(analysis, block, 1, keeps_bits)
            .into_iter()
            .any(|value| {
                analysis
                    .dependences
                    .instruction(value)
                    .is_some_and(reads_memory)
            })
}

/// What an operand of a site is computed from inside the loops around it, short of the stack and of
/// the instructions that are not `followed`.
fn origins(
    analysis: &Analysis,
    site: BlockId,
    operand: usize,
    followed: fn(&Instruction) -> bool,
) -> FxHashSet<Value> {
    let dependences = analysis.dependences;
    let counts = |&value: &Value| match dependences.block(value) {
        Some(block) => {
            analysis.flow.share_loop(site, block)
                && dependences.instruction(value).is_none_or(followed)
        }
        None => value != dependences.stack,
    };
    let start = dependences.operand(site, operand).filter(counts);
    closure(start, |value| dependences.sources(value).filter(counts))
}

/// A set of kinds of write: to global or shared memory, and strong or weak.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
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
