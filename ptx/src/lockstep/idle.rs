//! Finds the loops that repeat a read and get no further until it changes.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use rustc_hash::FxHashMap;

use super::{
    Analysis,
    cycle::Cycle,
    dependence::Value,
    sites::{Site, counts},
};
use crate::{
    analysis::{closure, flow::Blocks, nearest_first},
    ir::{AtomicOp, BlockId, Instruction, Op, Operand, Space, Strength},
};

/// The read of each such loop, in order, and whether lanes may leave it at different times.
pub fn waiting_reads(analysis: &Analysis) -> Vec<(BlockId, bool)> {
    let (dependences, order) = (analysis.dependences, &analysis.flow.order);
    let may_poll = |&block: &BlockId| {
        analysis.sites.at(block) == Some(Site::Read) && analysis.flow.is_in_loop(block)
    };
    let mut reads = Vec::from_iter(order.iter().copied().filter(may_poll));
    if reads.is_empty() {
        return Vec::new();
    }
    let branches = order.iter().filter_map(|&block| dependences.branch(block));
    let deciding = closure(branches, |it| dependences.sources(it));
    reads.retain(|&read| {
        deciding.contains(&dependences.site(read)) && !advances_counter(analysis, read)
    });

    let mut by_steps = FxHashMap::<_, Vec<_>>::default();
    for &read in &reads {
        by_steps
            .entry(address_steps(analysis, read))
            .or_default()
            .push(read);
    }
    let busy = |&block: &BlockId| analysis.sites.is_barrier(block) || retries(analysis, block);
    let busy: Blocks = order.iter().copied().filter(busy).collect();
    let mut waiting = FxHashMap::default();
    for (steps, reads) in by_steps {
        let idles = |block: &BlockId| !busy.contains(block) && steps.binary_search(block).is_err();
        let own = Blocks::from_iter(reads.iter().copied());
        for blocks in cycles(analysis, &reads, idles) {
            let reads = Vec::from_iter(blocks.iter().copied().filter(|it| own.contains(it)));
            if reads.is_empty() {
                continue;
            }
            let cycle = Cycle::new(analysis, blocks);
            let (all, divergent) = (
                cycle.tests(|_| true),
                cycle.tests(|it| analysis.divergence.splits(it)),
            );
            let waits = reads
                .into_iter()
                .filter(|&read| cycle.is_ended_by(read, &all));
            waiting.extend(waits.map(|read| (read, cycle.is_ended_by(read, &divergent))));
        }
    }
    let found = |read| Some((read, *waiting.get(&read)?));
    reads.into_iter().filter_map(found).collect()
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

/// The blocks in which the address of `read` moves on, sorted.
fn address_steps(analysis: &Analysis, read: BlockId) -> Vec<BlockId> {
    let dependences = analysis.dependences;
    let address = Vec::from_iter(origins(analysis, read, 0, |_| true));
    // What was read may choose whether to move on, without a branch.
    let selects = |&value: &Value| {
        let instruction = dependences.instruction(value);
        instruction.is_some_and(|it| matches!(it.op, Op::Select(_)))
    };
    if address.contains(&dependences.site(read)) && address.iter().any(selects) {
        return Vec::new();
    }
    let moves = |it: &Instruction| matches!(it.op, Op::Move(_) | Op::Select(_));
    let steps = address.into_iter().filter(|&value| {
        dependences.instruction(value).is_some_and(|it| !moves(it))
            && dependences.is_recurrent(value)
    });
    let mut steps = Vec::from_iter(steps.filter_map(|value| dependences.block(value)));
    steps.sort_unstable();
    steps.dedup();
    steps
}

/// The cycles of idle blocks that the `reads` lie on or lead to. On such a cycle a thread meets
/// no barrier, moves to no other address, and does not retry an update that another has beaten.
fn cycles(analysis: &Analysis, reads: &[BlockId], idles: impl Fn(&BlockId) -> bool) -> Vec<Blocks> {
    let next = |block| {
        let all = analysis.successors(block).filter(&idles);
        all.filter(move |&it| analysis.flow.share_loop(block, it))
    };
    let mut graph = DiGraph::<BlockId, ()>::new();
    let blocks = nearest_first(reads.iter().copied().filter(&idles), next);
    let nodes: FxHashMap<_, _> = blocks.map(|it| (it, graph.add_node(it))).collect();
    for from in graph.node_indices() {
        for &to in next(graph[from]).filter_map(|it| nodes.get(&it)) {
            graph.add_edge(from, to, ());
        }
    }
    let cycles = kosaraju_scc(&graph).into_iter().filter(|it| it.len() > 1);
    cycles
        .map(|it| it.into_iter().map(|it| graph[it]).collect())
        .collect()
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
        && origins(analysis, block, 1, keeps_bits).any(|value| {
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
) -> impl Iterator<Item = Value> {
    let dependences = analysis.dependences;
    let counts = move |&value: &Value| match dependences.block(value) {
        Some(block) => {
            analysis.flow.share_loop(site, block)
                && dependences.instruction(value).is_none_or(followed)
        }
        None => value != dependences.stack,
    };
    let start = dependences.operand(site, operand).filter(counts);
    nearest_first(start, move |value| {
        dependences.sources(value).filter(counts)
    })
}
