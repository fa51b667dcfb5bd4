//! Makes the lanes of a warp start each turn of a loop together, if they must meet in it.
//!
//! A loop may end and begin with a test of one condition, such as `threadIdx.x == 0`. LLVM would
//! lead the lanes that fail it straight past the second test, which makes an inner loop of their
//! way. They would go round that, barriers and all, while the others wait for them to leave it.
//! The same comes of merging the loop's end with like code before it. So the loop gets a first and a
//! last block that are convergent, which LLVM may not copy, merge or bypass.

use ptx_parser::Span;

use crate::{
    Result,
    analysis::{
        call_graph::Functions,
        closure,
        effort::Effort,
        flow::{Blocks, Shape},
    },
    ir::{Block, BlockId, Body, Instruction, Op, Terminator, WarpOp},
    lockstep::sites::{ALL_LANES, Site},
};

pub fn start_together(body: &mut Body, collective: &Functions, span: Span) -> Result<()> {
    let (shape, effort) = (Shape::new(body), Effort::allowed_for(body));
    let gathers = |it: &Instruction| match &it.op {
        Op::Call(call) => collective.contains(&call.callee),
        _ => Site::of(it).is_some_and(|site| site != Site::Read),
    };
    let meetings: Blocks = (body.blocks.iter())
        .filter(|(_, block)| block.instructions.iter().any(gathers))
        .map(|(id, _)| id)
        .collect();
    let loops: Vec<_> = (shape.order.iter())
        .map(|&head| (head, ways_in(body, &shape, &meetings, head, &effort)))
        .filter(|(_, sources)| !sources.is_empty())
        .collect();
    effort.verdict(span)?;

    for (head, mut sources) in loops {
        let first = add_gate(body, head, span);
        let latches: Vec<_> = sources
            .iter()
            .filter(|&&it| shape.is_backward(it, head))
            .collect();
        let last = match latches[..] {
            // That block can be the last one, and the loop still ends with its test.
            [&only] => {
                gather(body, only, span);
                first
            }
            _ => add_gate(body, first, span),
        };
        sources.dedup();
        for source in sources {
            let gate = if shape.is_backward(source, head) {
                last
            } else {
                first
            };
            let targets = body.blocks[source].terminator.successors_mut().iter_mut();
            targets.filter(|it| **it == head).for_each(|it| *it = gate);
        }
    }
    Ok(())
}

fn add_gate(body: &mut Body, next: BlockId, span: Span) -> BlockId {
    let gate = body.blocks.add(Block {
        instructions: Vec::new(),
        terminator: Terminator::Jump(next),
    });
    if body.blocks[next].starts_rolled_loop() {
        body.builder(gate, span).push(Op::NoUnroll, [], []);
    }
    gather(body, gate, span);
    gate
}

fn gather(body: &mut Body, block: BlockId, span: Span) {
    body.builder(block, span)
        .push(Op::Warp(WarpOp::Sync), [], [ALL_LANES]);
}

/// The blocks that must reach `head` through a gate, if it starts a loop that needs one. A way back
/// that has passed no meeting is an inner loop with the same start, and stays one.
fn ways_in(
    body: &Body,
    shape: &Shape,
    meetings: &Blocks,
    head: BlockId,
    effort: &Effort,
) -> Vec<BlockId> {
    let sources = shape.predecessors(head).iter().copied();
    let repeats = |&block: &BlockId| shape.is_backward(block, head);
    let inside = closure(sources.clone().filter(repeats), |block| {
        let before = effort.ration(shape.predecessors(block)).iter().copied();
        before.filter(move |it| block != head && repeats(it))
    });
    let met = closure(inside.intersection(meetings).copied(), |block| {
        let after = effort
            .ration(body.blocks[block].terminator.successors())
            .iter()
            .copied();
        after.filter(|it| *it != head && inside.contains(it))
    });
    let branches = inside.iter().map(|&it| &body.blocks[it]).map(|block| {
        let is_call = |it: &&Instruction| matches!(it.op, Op::Call(_));
        let calls = block.instructions.iter().filter(is_call).count();
        2 * calls + block.terminator.successors().len().saturating_sub(1)
    });
    // A loop whose one branch is its exit has a single way round.
    if met.is_empty() || branches.filter(|&it| it > 0).take(2).sum::<usize>() < 2 {
        return Vec::new();
    }
    sources
        .filter(|it| !inside.contains(it) || met.contains(it))
        .collect()
}
