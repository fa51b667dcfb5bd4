//! Finds loops with several entries, which LLVM 22's back end can miscompile.
//!
//! Its `fix-irreducible` loses a value where one branch within such a loop goes to two of the entries.
//! No branch does that once critical edges are split, so we split them and run the pass ourselves.

use std::collections::HashMap;

use inkwell::{module::Module, values::FunctionValue};
use petgraph::{
    algo::dominators,
    graph::{DiGraph, NodeIndex},
    visit::{DfsPostOrder, Walker},
};

use super::inspect::successors;

/// `fix-irreducible` knows no `switch`.
pub(super) const REMEDY: &str = "function(lower-switch,break-crit-edges,fix-irreducible)";

pub(super) fn has_irreducible_loop(module: &Module) -> bool {
    let bodies = module
        .get_functions()
        .filter(|it| it.count_basic_blocks() > 1);
    bodies.map(flow_graph).any(|graph| is_irreducible(&graph))
}

/// The entry is node 0.
fn flow_graph(function: FunctionValue) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let blocks = function.get_basic_blocks();
    let nodes: HashMap<_, _> = blocks.iter().map(|&it| (it, graph.add_node(()))).collect();
    for block in blocks {
        for successor in successors(block) {
            graph.add_edge(nodes[&block], nodes[&successor], ());
        }
    }
    graph
}

/// Whether an edge leads back to a block that does not dominate its source.
fn is_irreducible(graph: &DiGraph<(), ()>) -> bool {
    let entry = NodeIndex::new(0);
    let dominators = dominators::simple_fast(graph, entry);
    let mut is_finished = vec![false; graph.node_count()];
    DfsPostOrder::new(graph, entry).iter(graph).any(|block| {
        is_finished[block.index()] = true;
        let dominates = |header| {
            dominators
                .dominators(block)
                .into_iter()
                .flatten()
                .any(|it| it == header)
        };
        let mut successors = graph.neighbors(block);
        successors.any(|next| !is_finished[next.index()] && !dominates(next))
    })
}
