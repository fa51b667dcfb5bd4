//! Finds the branches after which the members of one exchange or barrier stand at different places.

use rustc_hash::{FxHashMap, FxHashSet};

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
    let repeating = branches_around_latches(analysis);
    // Branches on one predicate count as one, for `@p shfl` followed by `@!p shfl`.
    let mut groups = FxHashMap::<Register, Vec<BlockId>>::default();
    for branch in order().filter(|&it| analysis.divergence.splits(it)) {
        if let Some(selector) = analysis.body.blocks[branch].terminator.selector() {
            groups.entry(selector).or_default().push(branch);
        }
        if !repeating.contains(&branch) {
            continue;
        }
        let skipped = skipped_by_repeating(analysis, branch).into_iter();
        let kinds: Vec<_> = skipped.filter_map(|block| kind(analysis, block)).collect();
        if !kinds.is_empty() {
            meetings.add(&[branch], kinds);
        }
    }
    let busy = arms_around(analysis, order().filter(|&it| kind(analysis, it).is_some()));
    for branches in groups.into_values() {
        if let Some(kind) = in_two_arms(analysis, &branches, &busy) {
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
    let repeating = branches_around_latches(analysis);
    let branches = order().filter(|it| analysis.divergence.splits(*it) && repeating.contains(it));
    let mut skipped = branches.flat_map(|branch| skipped_by_repeating(analysis, branch));
    skipped.find(is_barrier).map(|block| analysis.site(block))
}

impl Meetings {
    fn add(&mut self, branches: &[BlockId], kinds: Vec<Kind>) {
        self.branches.extend(branches);
        self.at_barriers |= kinds.iter().any(|it| matches!(it.op, Op::NamedBarrier(_)));
    }
}

/// Branches, each with one of its targets.
type Arms = FxHashSet<(BlockId, BlockId)>;

/// The arms that lead to one of the `blocks` before their branch's join. Others need no search.
fn arms_around(analysis: &Analysis, blocks: impl Iterator<Item = BlockId>) -> Arms {
    let inner = closure(blocks, |it| analysis.deciders(it).map(|(branch, _)| branch));
    inner
        .into_iter()
        .flat_map(|it| analysis.deciders(it))
        .collect()
}

/// The branches that go back to the start of a loop, or have such a block in an arm.
fn branches_around_latches(analysis: &Analysis) -> Blocks {
    let order = analysis.flow.order.iter().copied();
    let latches = order.filter(|&it| backward(analysis, it).next().is_some());
    closure(latches, |it| {
        analysis.deciders(it).map(|(branch, _)| branch)
    })
}

/// The kinds that occur in one arm alone, and again in another alone. Only `busy` arms have any.
fn in_two_arms<'a>(
    analysis: &Analysis<'a>,
    branches: &[BlockId],
    busy: &Arms,
) -> Option<Vec<Kind<'a>>> {
    let flow = analysis.flow;
    let busy_arms = |branch| {
        let mut seen = Blocks::default();
        let arms = analysis.successors(branch).enumerate();
        Vec::from_iter(arms.filter(|&(_, arm)| busy.contains(&(branch, arm)) && seen.insert(arm)))
    };
    if let &[branch] = branches
        && (busy_arms(branch).len() < 2 || flow.only_returns(analysis.body, branch))
    {
        return None;
    }
    let mut found: Vec<(usize, Kind)> = Vec::new();
    let mut note = |arm, block| {
        if let Some(kind) = kind(analysis, block)
            && !analysis.effort.ration(&found).contains(&(arm, kind))
        {
            found.push((arm, kind));
        }
    };
    // Lone arms that end at one join, as those of early returns do, are searched together.
    let mut lone = FxHashMap::<_, Vec<_>>::default();
    for &branch in branches {
        let (arms, join) = (busy_arms(branch), flow.join(branch));
        if let [(number, arm)] = arms[..] {
            lone.entry((number, join)).or_default().push((branch, arm));
            continue;
        }
        let mut owners = FxHashMap::default();
        for (number, arm) in arms {
            for block in ahead(analysis, [(branch, arm)], join) {
                owners
                    .entry(block)
                    .and_modify(|it| *it = None)
                    .or_insert(Some(number));
            }
        }
        for (block, owner) in owners {
            owner.inspect(|&number| note(number, block));
        }
    }
    for ((number, join), arms) in lone {
        (ahead(analysis, arms, join).into_iter()).for_each(|block| note(number, block));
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
    let arms = ahead(
        analysis,
        analysis.successors(branch).map(|arm| (branch, arm)),
        join,
    );
    let starts = arms
        .into_iter()
        .chain([branch])
        .flat_map(|it| backward(analysis, it));
    let starts = Blocks::from_iter(starts);
    let may_follow =
        |&it: &BlockId| flow.share_loop(branch, it) && flow.position(it) >= flow.position(join);
    let latches = starts.into_iter().flat_map(|start| {
        (analysis.predecessors(start)).filter(move |&it| flow.is_backward(it, start))
    });
    let latches = Vec::from_iter(latches.filter(may_follow));
    // Backwards first: what follows the join may be all the rest of an outer loop.
    let leading_on = closure(latches.iter().copied(), |it| {
        analysis.predecessors(it).filter(may_follow)
    });
    let leads_on = |it: &BlockId| leading_on.contains(it);
    let rest = closure(Some(join).filter(leads_on), |it| {
        forward(analysis, it).filter(leads_on)
    });
    let follows = |it: &BlockId| rest.contains(it);
    closure(latches.into_iter().filter(follows), |it| {
        analysis.predecessors(it).filter(follows)
    })
}

/// The blocks of some arms, within one turn of the loops around them.
fn ahead(
    analysis: &Analysis,
    arms: impl IntoIterator<Item = (BlockId, BlockId)>,
    join: BlockId,
) -> Blocks {
    let goes_on = |&(branch, arm): &(_, _)| arm != join && !analysis.flow.is_backward(branch, arm);
    let starts = arms.into_iter().filter(goes_on).map(|(_, arm)| arm);
    closure(starts, |block| {
        forward(analysis, block).filter(|&it| it != join)
    })
}

fn backward(analysis: &Analysis, block: BlockId) -> impl Iterator<Item = BlockId> {
    let next = analysis.successors(block);
    next.filter(move |&it| analysis.flow.is_backward(block, it))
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
