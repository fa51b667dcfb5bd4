//! The shape of a function's control flow: its order, its joins, and what each branch decides.

use std::{iter, ops::Deref};

use petgraph::{
    Direction,
    algo::kosaraju_scc,
    graph::{DiGraph, NodeIndex},
    visit::DfsPostOrder,
};
use rustc_hash::FxHashSet;

use super::{dominators::Dominators, effort::Effort, lists::Lists};
use crate::ir::{BlockId, Body, Id};

pub type Blocks = FxHashSet<BlockId>;

/// The edges, and the order that they give the blocks.
pub struct Shape {
    graph: DiGraph<(), ()>,
    /// The blocks that can be reached, in reverse postorder.
    pub order: Vec<BlockId>,
    positions: Vec<u32>,
    predecessors: Lists<BlockId>,
}

/// The node that stands for a block in a graph of them.
pub fn node(block: BlockId) -> NodeIndex {
    NodeIndex::new(block.index())
}

fn edges(body: &Body) -> impl Iterator<Item = (BlockId, BlockId)> {
    let blocks = body.blocks.iter();
    blocks.flat_map(|(id, block)| {
        block
            .terminator
            .successors()
            .iter()
            .map(move |&to| (id, to))
    })
}

impl Shape {
    pub fn new(body: &Body) -> Self {
        let count = body.blocks.len();
        let mut graph = DiGraph::<(), ()>::with_capacity(count, count);
        body.blocks.ids().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges(body).map(|(from, to)| (node(from), node(to))));
        let predecessors = Lists::new(count, || edges(body).map(|(from, to)| (to.index(), from)));

        let mut walk = DfsPostOrder::new(&graph, node(Body::ENTRY));
        let postorder = iter::from_fn(|| walk.next(&graph));
        let mut order: Vec<BlockId> = postorder.map(|it| Id::new(it.index())).collect();
        order.reverse();
        let mut positions = vec![0; count];
        for (block, position) in order.iter().zip(0..) {
            positions[block.index()] = position;
        }

        Self {
            graph,
            order,
            positions,
            predecessors,
        }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    pub fn dominators(&self) -> Dominators {
        Dominators::new(&self.graph, Body::ENTRY, Direction::Outgoing)
    }

    /// Its place in [`Self::order`].
    pub fn position(&self, block: BlockId) -> u32 {
        self.positions[block.index()]
    }

    /// Whether an edge goes back to the start of a loop.
    pub fn is_backward(&self, from: BlockId, to: BlockId) -> bool {
        self.position(to) <= self.position(from)
    }
}

pub struct Flow {
    shape: Shape,
    /// The number of the outermost loop around each block.
    loops: Vec<Option<u32>>,
    /// The first block on all ways from each to the exit.
    joins: Vec<BlockId>,
    /// For each block, the branches that decide whether it runs, with the arms that lead to it.
    deciders: Lists<(BlockId, BlockId)>,
    decided: Lists<BlockId>,
    exit: BlockId,
}

impl Deref for Flow {
    type Target = Shape;

    fn deref(&self) -> &Shape {
        &self.shape
    }
}

/// What it costs to note that a branch decides a block. It keeps the notes within a few dozen MB.
const STEPS_PER_DECISION: usize = 4;

impl Flow {
    pub fn new(body: &Body, exit: BlockId, effort: &Effort) -> Self {
        let count = body.blocks.len();
        let shape = Shape::new(body);
        let mut loops = vec![None; count];
        let cycles = kosaraju_scc(&shape.graph)
            .into_iter()
            .filter(|blocks| blocks.len() > 1);
        for (blocks, number) in cycles.zip(0..) {
            blocks
                .into_iter()
                .for_each(|it| loops[it.index()] = Some(number));
        }

        let after = Dominators::new(&shape.graph, exit, Direction::Incoming);
        let joins = Vec::from_iter(
            body.blocks
                .ids()
                .map(|it| after.immediate(it).unwrap_or(exit)),
        );
        let join = |block: BlockId| joins[block.index()];
        // Nested loops can make these as many as the square of the blocks, so they are counted first.
        let depth = |block| after.depth(block).unwrap_or(1) as usize;
        let counts =
            edges(body).map(|(branch, arm)| depth(arm).saturating_sub(depth(join(branch))));
        let is_affordable = effort.spend(STEPS_PER_DECISION * counts.sum::<usize>());
        let decisions = || {
            edges(body)
                .filter(|_| is_affordable)
                .flat_map(|(branch, arm)| {
                    let way = iter::successors(Some(arm), |&at| Some(join(at)));
                    let decided = way.take_while(move |&at| at != join(branch) && at != exit);
                    decided.map(move |at| (at, (branch, arm)))
                })
        };
        Self {
            deciders: Lists::new(count, || decisions().map(|(at, by)| (at.index(), by))),
            decided: Lists::new(count, || decisions().map(|(at, (by, _))| (by.index(), at))),
            shape,
            loops,
            joins,
            exit,
        }
    }

    pub fn join(&self, block: BlockId) -> BlockId {
        self.joins[block.index()]
    }

    pub fn deciders(&self, block: BlockId) -> &[(BlockId, BlockId)] {
        &self.deciders[block.index()]
    }

    pub fn decided_by(&self, branch: BlockId) -> &[BlockId] {
        &self.decided[branch.index()]
    }

    pub fn is_in_loop(&self, block: BlockId) -> bool {
        self.loops[block.index()].is_some()
    }

    pub fn share_loop(&self, first: BlockId, second: BlockId) -> bool {
        self.is_in_loop(first) && self.loops[first.index()] == self.loops[second.index()]
    }

    /// Whether all that the branch does is to let some lanes return.
    pub fn only_returns(&self, body: &Body, branch: BlockId) -> bool {
        /// Enough for the empty blocks that lowering and inlining leave.
        const STEPS: usize = 4;
        let returns = |&arm: &BlockId| {
            let way = iter::successors(Some(arm), |&at| {
                let block = &body.blocks[at];
                match block.terminator.successors() {
                    &[next] if block.instructions.is_empty() => Some(next),
                    _ => None,
                }
            });
            way.take(STEPS).any(|at| at == self.exit)
        };
        let arms = body.blocks[branch].terminator.successors();
        arms.len() == 2 && arms.iter().any(returns)
    }
}
