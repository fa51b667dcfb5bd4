//! Which blocks the whole warp runs together, and where it leaves the loops around its products.
//!
//! A resident matrix has each element in another lane than its fragment, so only such a block may
//! move one. PTX requires the whole warp at each matrix instruction.

use std::iter;

use super::agreement;
use crate::{
    analysis::{
        closure,
        dominators::Dominators,
        effort::Effort,
        flow::{Blocks, Flow},
    },
    ir::{Block, BlockId, Body, Id, Op, Terminator},
};

pub struct Control {
    flow: Flow,
    pub dominators: Dominators,
    pub effort: Effort,
    /// The blocks whose branch all lanes take alike.
    agreed: Blocks,
    /// The blocks that only some lanes may run, on their way to a matrix instruction.
    partial: Blocks,
    /// Those that have a product, in order.
    pub multiplying: Vec<BlockId>,
}

pub struct Loop {
    pub blocks: Blocks,
    /// The edges out of it that all lanes of a product take together.
    pub exits: Vec<(BlockId, BlockId)>,
}

impl Control {
    pub fn new(body: &Body, effort: Effort) -> Self {
        let flow = flow_of(body, &effort);
        let having = |test: fn(&Block) -> bool| {
            let blocks = flow.order.iter().copied();
            blocks.filter(move |&id| body.blocks.get(id).is_some_and(test))
        };
        let gathering: Blocks = having(|block| {
            let mut ops = block.instructions.iter().map(|it| &it.op);
            ops.any(|op| matches!(op, Op::Matrix(_)))
        })
        .collect();
        let agreed = agreement::find(body, &flow, &gathering, &effort);
        let leading_on = closure(gathering.iter().copied(), |block| {
            flow.predecessors(block).iter().copied()
        });
        // Lanes that part for good leave no whole warp, so nothing reads a shadow after them.
        let may_meet_again = |&branch: &BlockId| {
            let arms = body.blocks[branch].terminator.successors().iter();
            arms.filter(|it| leading_on.contains(it)).count() > 1
        };
        let divergent = body
            .blocks
            .ids()
            .filter(|it| !agreed.contains(it) && may_meet_again(it));
        let decided = |block| flow.decided_by(block).iter().copied();
        let multiplies = |block: &Block| {
            block
                .instructions
                .iter()
                .any(|it| super::product(it).is_some())
        };
        Self {
            partial: &closure(divergent.flat_map(decided), decided) - &gathering,
            multiplying: having(multiplies).collect(),
            dominators: flow.dominators(),
            agreed,
            effort,
            flow,
        }
    }

    pub fn is_whole(&self, block: BlockId) -> bool {
        !self.partial.contains(&block)
    }

    /// The loops that have products, and only one way in.
    pub fn loops(&self, body: &Body) -> Vec<Loop> {
        let multiplying: Blocks = self.multiplying.iter().copied().collect();
        let before = |block| {
            self.effort
                .ration(self.flow.predecessors(block))
                .iter()
                .copied()
        };
        let loop_at = |&head: &BlockId| {
            let repeats = |&from: &BlockId| {
                self.flow.is_backward(from, head) && self.dominators.dominates(head, from)
            };
            let latches = before(head).filter(repeats);
            let blocks = closure(latches, |block| {
                before(block).filter(move |_| block != head)
            });
            let follows_product = |&from: &BlockId| {
                let above = iter::successors(Some(from), |&it| self.dominators.immediate(it));
                let mut within = above.take_while(|it| blocks.contains(it) && self.effort.spend(1));
                let runs_alike = |it| self.flow.deciders(it) == self.flow.deciders(from);
                self.agreed.contains(&from)
                    && within.any(|it| multiplying.contains(&it) && runs_alike(it))
            };
            let edges = |from: BlockId| {
                let targets = body.blocks[from].terminator.successors().iter();
                targets.map(move |&to| (from, to))
            };
            let edges = blocks.iter().copied().flat_map(edges);
            let exits = edges.filter(|(from, to)| !blocks.contains(to) && follows_product(from));
            let exits: Vec<_> = exits.collect();
            (!exits.is_empty()).then_some(Loop { blocks, exits })
        };
        self.flow.order.iter().filter_map(loop_at).collect()
    }
}

/// Of a copy without instructions, in which all ways end in one block.
fn flow_of(body: &Body, effort: &Effort) -> Flow {
    let exit = Id::new(body.blocks.len());
    let mut outline = Body::default();
    for block in body.blocks.values() {
        outline.blocks.add(Block {
            instructions: Vec::new(),
            terminator: match block.terminator.successors() {
                [] => Terminator::Jump(exit),
                _ => block.terminator.clone(),
            },
        });
    }
    outline.blocks.add(Block::default());
    Flow::new(&outline, exit, effort)
}
