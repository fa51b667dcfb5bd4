//! Finds the branches that keep a group from coming to a block's barrier together.
//!
//! The hardware counts a wave as arrived when any of its lanes have. That is right if the others
//! have nothing more to do with the block, or if all come at once.

use petgraph::{Direction, graph::DiGraph};

use super::{Analysis, sites::Site};
use crate::{
    analysis::{
        closure,
        dominators::Dominators,
        flow::{Blocks, node},
    },
    ir::{BlockId, Instruction, Op},
};

/// A barrier that part of the group may reach without the rest.
pub fn find<'a>(analysis: &Analysis<'a>) -> Option<&'a Instruction> {
    let order = || analysis.flow.order.iter().copied();
    let barriers: Blocks = order().filter(|&it| waits(analysis, it)).collect();
    if barriers.is_empty() {
        return None;
    }
    let ways = Ways::new(analysis, &barriers);
    let stores = order().filter(|&it| !ways.lead_on(it) && stores_to_shared(analysis, it));
    let leave_data = closure(stores, |block| {
        let before = analysis.flow.predecessors(block).iter().copied();
        before.filter(|&it| !ways.lead_on(it))
    });

    let parts = |&branch: &BlockId| {
        let arms = || analysis.successors(branch);
        let staying = Blocks::from_iter(arms().filter(|&arm| ways.lead_on(arm))).len();
        // Those that stay would not wait for the stores of those that leave.
        (staying > 0 && arms().any(|arm| leave_data.contains(&arm)))
            || (staying > 1 && !ways.join_first(branch))
    };
    let mut branches = order().filter(|&it| analysis.divergence.splits(it));
    let ahead = closure(branches.find(parts), |block| {
        let passes = !barriers.contains(&block);
        analysis.successors(block).filter(move |_| passes)
    });
    let first = order().find(|it| barriers.contains(it) && ahead.contains(it))?;
    Some(analysis.site(first))
}

/// A call is a site only if it leads to a barrier.
fn waits(analysis: &Analysis, block: BlockId) -> bool {
    match analysis.sites.at(block) {
        Some(Site::Gathering) => matches!(analysis.site(block).op, Op::Call(_)),
        site => matches!(site, Some(Site::Barrier { .. })),
    }
}

fn stores_to_shared(analysis: &Analysis, block: BlockId) -> bool {
    let mut instructions = analysis.body.blocks[block].instructions.iter();
    instructions.any(|it| analysis.shared_writes.include(&it.op))
}

/// The ways from each block to the next barrier: the post-dominators of a graph in which every
/// barrier ends the function.
struct Ways {
    dominators: Dominators,
    end: BlockId,
}

impl Ways {
    fn new(analysis: &Analysis, barriers: &Blocks) -> Self {
        let end = BlockId::new(analysis.body.blocks.len());
        let within = (analysis.flow.order.iter()).filter(|it| !barriers.contains(it));
        let backwards = within
            .flat_map(|&from| (analysis.successors(from)).map(move |to| (node(to), node(from))))
            .chain(barriers.iter().map(|&barrier| (node(end), node(barrier))));
        let graph = DiGraph::<(), ()>::from_edges(backwards);
        let dominators = Dominators::new(&graph, end, Direction::Outgoing);
        Self { dominators, end }
    }

    /// Whether there is any from `block`.
    fn lead_on(&self, block: BlockId) -> bool {
        self.dominators.immediate(block).is_some()
    }

    /// Whether all from `block` come together before they end.
    fn join_first(&self, block: BlockId) -> bool {
        self.dominators.immediate(block) != Some(self.end)
    }
}
