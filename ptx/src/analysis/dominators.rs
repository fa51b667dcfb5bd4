//! Dominator trees, by the Semi-NCA algorithm, which LLVM uses too.
//!
//! petgraph's takes quadratic time on a block that many branches lead to, as early returns do.

use petgraph::{Direction, graph::DiGraph};

use super::flow::node;
use crate::ir::{BlockId, Id};

pub struct Dominators(Vec<Option<Place>>);

/// Of a block that the root leads to.
#[derive(Clone, Copy)]
struct Place {
    /// The root is its own.
    parent: BlockId,
    depth: u32,
    /// In a preorder of the tree, where the `size` blocks that it dominates follow one another.
    number: u32,
    size: u32,
}

impl Dominators {
    /// With [`Direction::Incoming`], these are the post-dominators.
    pub fn new(graph: &DiGraph<(), ()>, root: BlockId, direction: Direction) -> Self {
        let walk = Walk::new(graph, root, direction);
        let parents = immediate_dominators(graph, &walk, direction);

        let mut sizes = vec![1; parents.len()];
        for at in (1..parents.len()).rev() {
            sizes[parents[at]] += sizes[at];
        }
        let (mut depths, mut next_numbers) = (vec![0; parents.len()], vec![0; parents.len()]);
        let mut places = vec![None; graph.node_count()];
        for (at, &parent) in parents.iter().enumerate() {
            let (number, size) = (next_numbers[parent], sizes[at]);
            next_numbers[parent] += size;
            next_numbers[at] = number + 1;
            depths[at] = depths[parent] + u32::from(at != 0);
            places[walk.blocks[at].index()] = Some(Place {
                parent: walk.blocks[parent],
                depth: depths[at],
                number,
                size,
            });
        }
        Self(places)
    }

    fn place(&self, block: BlockId) -> Option<Place> {
        *self.0.get(block.index())?
    }

    /// `None` for the root, and for a block that it does not lead to.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        Some(self.place(block)?.parent).filter(|&it| it != block)
    }

    /// How many other blocks dominate it.
    pub fn depth(&self, block: BlockId) -> Option<u32> {
        Some(self.place(block)?.depth)
    }

    pub fn dominates(&self, first: BlockId, second: BlockId) -> bool {
        let places = self.place(first).zip(self.place(second));
        places.is_some_and(|(a, b)| (a.number..a.number + a.size).contains(&b.number))
    }
}

/// A depth-first walk. From here on, a block goes by its number in that.
struct Walk {
    blocks: Vec<BlockId>,
    parents: Vec<usize>,
    numbers: Vec<Option<u32>>,
}

impl Walk {
    fn new(graph: &DiGraph<(), ()>, root: BlockId, direction: Direction) -> Self {
        let (mut blocks, mut parents) = (Vec::new(), Vec::new());
        let mut numbers = vec![None; graph.node_count()];
        let mut pending = vec![(node(root), 0)];
        while let Some((at, parent)) = pending.pop() {
            if numbers[at.index()].is_none() {
                numbers[at.index()] = Some(blocks.len() as u32);
                let next = graph.neighbors_directed(at, direction);
                pending.extend(next.map(|it| (it, blocks.len())));
                blocks.push(Id::new(at.index()));
                parents.push(parent);
            }
        }
        Self {
            blocks,
            parents,
            numbers,
        }
    }
}

/// Finds the semidominators, and from them the tree.
fn immediate_dominators(graph: &DiGraph<(), ()>, walk: &Walk, direction: Direction) -> Vec<usize> {
    let count = walk.blocks.len();
    let mut semi = Vec::from_iter(0..count);
    // For each block that is done: an ancestor, and the least semidominator on the way up to it.
    let (mut ancestors, mut least) = (walk.parents.clone(), semi.clone());
    let mut path = Vec::new();
    for at in (1..count).rev() {
        let before = graph.neighbors_directed(node(walk.blocks[at]), direction.opposite());
        for from in before.filter_map(|it| walk.numbers[it.index()]) {
            let mut top = from as usize;
            while ancestors[top] > at {
                path.push(top);
                top = ancestors[top];
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestors[below] = ancestors[top];
                top = below;
            }
            semi[at] = semi[at].min(least[top]);
        }
        least[at] = semi[at];
    }

    let mut parents = walk.parents.clone();
    for at in 1..count {
        while parents[at] > semi[at] {
            parents[at] = parents[parents[at]];
        }
    }
    parents
}

#[cfg(test)]
mod tests {
    use petgraph::{algo::dominators::simple_fast, visit::Reversed};

    use super::*;

    #[test]
    fn random_graphs_have_the_trees_that_petgraph_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let count = random.u32(1..30);
            let edges =
                (0..random.u32(..3 * count)).map(|_| (random.u32(..count), random.u32(..count)));
            let graph = DiGraph::<(), ()>::from_edges(edges.chain([(0, count - 1)]));
            let blocks = || (0..count as usize).map(BlockId::new);
            for (direction, expected) in [
                (Direction::Outgoing, simple_fast(&graph, 0.into())),
                (Direction::Incoming, simple_fast(Reversed(&graph), 0.into())),
            ] {
                let found = Dominators::new(&graph, Id::new(0), direction);
                for block in blocks() {
                    let above =
                        Vec::from_iter(expected.dominators(node(block)).into_iter().flatten());
                    assert_eq!(found.immediate(block).map(node), above.get(1).copied());
                    assert_eq!(
                        found.depth(block).map_or(0, |it| it as usize + 1),
                        above.len()
                    );
                    for other in blocks() {
                        assert_eq!(found.dominates(other, block), above.contains(&node(other)));
                    }
                }
            }
        }
    }
}
