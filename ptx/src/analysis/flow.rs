//! The shape of a function's control flow: its order, its joins, and what each branch decides.

use std::ops::Deref;

use petgraph::{
    algo::{
        dominators::{self, Dominators},
        kosaraju_scc,
    },
    graph::{DiGraph, NodeIndex},
    visit::{DfsPostOrder, Reversed},
};
use rustc_hash::FxHashSet;

use crate::ir::{BlockId, Body, Id};

pub type Blocks = FxHashSet<BlockId>;

/// The edges, and the order that they give the blocks.
pub struct Shape {
    graph: DiGraph<(), ()>,
    /// The blocks that can be reached, in reverse postorder.
    pub order: Vec<BlockId>,
    positions: Vec<usize>,
    predecessors: Vec<Vec<BlockId>>,
}

/// The node that stands for a block in a graph of them.
pub fn node(block: BlockId) -> NodeIndex {
    NodeIndex::new(block.index())
}

impl Shape {
    pub fn new(body: &Body) -> Self {
        let count = body.blocks.len();
        let mut graph = DiGraph::<(), ()>::new();
        let mut predecessors = vec![Vec::new(); count];
        body.blocks.ids().for_each(|_| _ = graph.add_node(()));
        for (id, block) in body.blocks.iter() {
            for &target in block.terminator.successors() {
                graph.add_edge(node(id), node(target), ());
                predecessors[target.index()].push(id);
            }
        }

        let mut walk = DfsPostOrder::new(&graph, node(Body::ENTRY));
        let postorder = std::iter::from_fn(|| walk.next(&graph));
        let mut order: Vec<BlockId> = postorder.map(|it| Id::new(it.index())).collect();
        order.reverse();
        let mut positions = vec![0; count];
        for (position, block) in order.iter().enumerate() {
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

    pub fn dominators(&self) -> Dominators<NodeIndex> {
        dominators::simple_fast(&self.graph, node(Body::ENTRY))
    }

    /// Whether an edge goes back to the start of a loop.
    pub fn is_backward(&self, from: BlockId, to: BlockId) -> bool {
        self.positions[to.index()] <= self.positions[from.index()]
    }
}

pub struct Flow {
    shape: Shape,
    /// The number of the outermost loop around each block.
    loops: Vec<Option<usize>>,
    /// The first block on all ways from each to the exit.
    joins: Vec<BlockId>,
    /// For each block, the branches that decide whether it runs, with the arms that lead to it.
    deciders: Vec<Vec<(BlockId, BlockId)>>,
    decided: Vec<Vec<BlockId>>,
    exit: BlockId,
}

impl Deref for Flow {
    type Target = Shape;

    fn deref(&self) -> &Shape {
        &self.shape
    }
}

impl Flow {
    pub fn new(body: &Body, exit: BlockId) -> Self {
        let count = body.blocks.len();
        let shape = Shape::new(body);
        let mut loops = vec![None; count];
        let cycles = kosaraju_scc(&shape.graph)
            .into_iter()
            .filter(|blocks| blocks.len() > 1);
        for (number, blocks) in cycles.enumerate() {
            blocks
                .into_iter()
                .for_each(|it| loops[it.index()] = Some(number));
        }

        let after = dominators::simple_fast(Reversed(&shape.graph), node(exit));
        let join = |block| {
            after
                .immediate_dominator(node(block))
                .map(|it| Id::new(it.index()))
        };
        let mut flow = Self {
            shape,
            loops,
            joins: body
                .blocks
                .ids()
                .map(|it| join(it).unwrap_or(exit))
                .collect(),
            deciders: vec![Vec::new(); count],
            decided: vec![Vec::new(); count],
            exit,
        };
        flow.find_deciders(body);
        flow
    }

    fn find_deciders(&mut self, body: &Body) {
        for (branch, block) in body.blocks.iter() {
            for &arm in block.terminator.successors() {
                let mut at = arm;
                while at != self.join(branch) && at != self.exit {
                    self.deciders[at.index()].push((branch, arm));
                    self.decided[branch.index()].push(at);
                    at = self.join(at);
                }
            }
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
            let way = std::iter::successors(Some(arm), |&at| {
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
