//! Finds the branches after which the members of one exchange or barrier stand at different places.

use rustc_hash::FxHashMap;

use super::{Analysis, Group, sites::Site};
use crate::{
    analysis::{closure, flow::Blocks},
    ir::{BlockId, Instruction, Op, Operand, Register},
};

#[derive(Default)]
pub struct Meetings {
    pub branches: Vec<BlockId>,
    /// Whether some of them are at barriers.
    pub at_barriers: bool,
}

/// Instructions can meet if their operations are equal, and their masks may be.
#[derive(Clone, Copy, PartialEq)]
struct Kind<'a> {
    op: &'a Op,
    /// The member mask or the barrier's number, if it is a constant.
    name: Option<u64>,
}

impl Kind<'_> {
    fn meets(&self, other: &Self) -> bool {
        self.op == other.op && self.name.zip(other.name).is_none_or(|(a, b)| a == b)
    }
}

pub fn find(analysis: &Analysis) -> Meetings {
    let mut meetings = Meetings::default();
    let order = || analysis.flow.order.iter().copied();
    if order().all(|block| kind(analysis, block).is_none()) {
        return meetings;
    }
    // Branches on one predicate count as one, for `@p shfl` followed by `@!p shfl`.
    let mut groups = FxHashMap::<Register, Vec<BlockId>>::default();
    for branch in order().filter(|&it| analysis.divergence.splits(it)) {
        if let Some(selector) = analysis.body.blocks[branch].terminator.selector() {
            groups.entry(selector).or_default().push(branch);
        }
        let skipped = skipped_by_repeating(analysis, branch).into_iter();
        let kinds: Vec<_> = skipped.filter_map(|block| kind(analysis, block)).collect();
        if !kinds.is_empty() {
            meetings.add(&[branch], kinds);
        }
    }
    for branches in groups.into_values() {
        if let Some(kind) = in_two_arms(analysis, &branches) {
            meetings.add(&branches, kind);
        }
    }
    meetings
}

/// A barrier that part of the group reaches while the rest go round their loop again.
pub fn barrier_missed_by_repeating<'a>(analysis: &Analysis<'a>) -> Option<&'a Instruction> {
    let order = || analysis.flow.order.iter().copied();
    let is_barrier = |&block: &BlockId| analysis.sites.is_barrier(block);
    order()
        .filter(is_barrier)
        .find(|&it| analysis.flow.is_in_loop(it))?;
    let branches = order().filter(|&it| analysis.divergence.splits(it));
    let mut skipped = branches.flat_map(|branch| skipped_by_repeating(analysis, branch));
    skipped.find(is_barrier).map(|block| analysis.site(block))
}

impl Meetings {
    fn add(&mut self, branches: &[BlockId], kinds: Vec<Kind>) {
        self.branches.extend(branches);
        self.at_barriers |= kinds.iter().any(|it| matches!(it.op, Op::NamedBarrier(_)));
    }
}

/// The kinds that occur in one arm alone, and again in another alone.
fn in_two_arms<'a>(analysis: &Analysis<'a>, branches: &[BlockId]) -> Option<Vec<Kind<'a>>> {
    let flow = analysis.flow;
    if let &[branch] = branches {
        let busy = analysis
            .successors(branch)
            .filter(|&arm| arm != flow.join(branch));
        if busy.count() < 2 || flow.only_returns(analysis.body, branch) {
            return None;
        }
    }
    let mut found: Vec<(usize, Kind)> = Vec::new();
    for &branch in branches {
        let mut owners = FxHashMap::default();
        let mut seen = Blocks::default();
        for (number, arm) in analysis
            .successors(branch)
            .enumerate()
            .filter(|it| seen.insert(it.1))
        {
            for block in ahead(analysis, branch, arm, flow.join(branch)) {
                owners
                    .entry(block)
                    .and_modify(|it| *it = None)
                    .or_insert(Some(number));
            }
        }
        for owned in owners
            .into_iter()
            .filter_map(|(block, arm)| arm.zip(kind(analysis, block)))
        {
            if !found.contains(&owned) {
                found.push(owned);
            }
        }
    }
    let meets = |&&(arm, kind): &&(usize, Kind)| {
        found
            .iter()
            .any(|(other_arm, other)| arm != *other_arm && kind.meets(other))
    };
    let kinds: Vec<_> = found.iter().filter(meets).map(|&(_, kind)| kind).collect();
    (!kinds.is_empty()).then_some(kinds)
}

/// The blocks that some lanes miss by going round their loop again, though they must come back to
/// them. Two nested loops with one start look like that, and lockstep takes them for one.
fn skipped_by_repeating(analysis: &Analysis, branch: BlockId) -> Blocks {
    let (flow, join) = (analysis.flow, analysis.flow.join(branch));
    if !flow.share_loop(branch, join) {
        return Blocks::default();
    }
    let repeats = |block| {
        analysis
            .successors(block)
            .filter(move |&it| flow.is_backward(block, it))
    };
    let arms = analysis
        .successors(branch)
        .flat_map(|arm| ahead(analysis, branch, arm, join));
    let starts: Blocks = arms.chain([branch]).flat_map(repeats).collect();
    if starts.is_empty() {
        return Blocks::default();
    }
    let rest = closure([join], |block| {
        forward(analysis, block).filter(|&it| flow.share_loop(branch, it))
    });
    let latches = rest
        .iter()
        .copied()
        .filter(|&block| repeats(block).any(|it| starts.contains(&it)));
    let before = |block| {
        flow.predecessors(block)
            .iter()
            .copied()
            .filter(|it| rest.contains(it))
    };
    closure(latches, before)
}

/// The blocks of an arm, within one turn of the loops around it.
fn ahead(analysis: &Analysis, branch: BlockId, arm: BlockId, join: BlockId) -> Blocks {
    let start = (arm != join && !analysis.flow.is_backward(branch, arm)).then_some(arm);
    closure(start, |block| {
        forward(analysis, block).filter(|&it| it != join)
    })
}

/// No lane passes an aligned barrier without the rest of its warp.
fn forward(analysis: &Analysis, block: BlockId) -> impl Iterator<Item = BlockId> {
    let passes = analysis.group == Group::Pair
        || analysis.sites.at(block) != Some(Site::Barrier { aligned: true });
    let next = analysis.successors(block);
    next.filter(move |&it| passes && !analysis.flow.is_backward(block, it))
}

fn kind<'a>(analysis: &Analysis<'a>, block: BlockId) -> Option<Kind<'a>> {
    let name = match analysis.sites.at(block)? {
        Site::Exchange => analysis.site(block).operands.len() - 1,
        Site::Barrier { aligned: false } => 0,
        _ => return None,
    };
    // Members that were active a moment ago still are.
    let source = analysis.dependences.operand(block, name);
    let source = source.and_then(|it| analysis.dependences.instruction(it));
    if source.is_some_and(|it| it.op == Op::ActiveMask) {
        return None;
    }
    let instruction = analysis.site(block);
    let operand = match source {
        Some(source) if matches!(source.op, Op::Move(_)) => source.operands[0],
        _ => instruction.operands[name],
    };
    let name = match operand {
        Operand::Immediate(name) => Some(name),
        _ => None,
    };
    Some(Kind {
        op: &instruction.op,
        name,
    })
}
