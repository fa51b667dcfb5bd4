//! Keeps a fault from leaving other threads waiting for ever.
//!
//! NVIDIA's hardware stops the whole kernel, where we can end only the wave. So in a kernel that
//! can both fault and wait, a loop that may be waiting looks now and then whether there has been a
//! fault. And a fault must not queue behind such a loop in its own wave: LLVM runs the arms of a
//! divergent branch in any order, unless one arm leads into the other. So we make it seem to.

use ptx_parser::limits;

use crate::{
    Result,
    analysis::call_graph::Functions,
    error::require_sum_within,
    ir::{Block, BlockId, Body, Instruction, Module, Op, Strength, Terminator, Type},
    passes::pruning::remove_dead_blocks,
    runtime,
};

/// How far from a branch we look for a fault. What lies on the way is copied.
const MAX_BLOCKS: usize = 16;
const MAX_INSTRUCTIONS: usize = 256;
/// For the limit on copies, a long call counts as several instructions.
const OPERANDS_PER_INSTRUCTION: u64 = 4;

pub fn run(module: &mut Module) -> Result<()> {
    if !module.instructions().any(|i| runtime::may_fault(&i.op)) {
        return Ok(());
    }
    let none = Functions::default();
    let listeners =
        module.functions_leading_to(|body| body.instructions().any(|i| listens(&i.op, &none)));
    // Such a barrier is a loop in the device library, which looks for faults itself.
    let mut waits = module.instructions().any(Instruction::is_partial_barrier);
    for body in module.bodies_mut() {
        waits |= add_polls(body, &listeners);
    }
    if !waits {
        return Ok(());
    }

    let fatal = module.functions_leading_through(
        |body| straight_line(body, Body::ENTRY),
        |body| straight_line(body, Body::ENTRY).any(|i| is_fatal(&i.op, &none)),
    );
    let bodies = module
        .functions
        .iter()
        .filter_map(|(_, it)| it.body.as_ref());
    let ways = bodies.flat_map(|body| {
        body.blocks
            .ids()
            .filter_map(|id| way_to_fault(body, id, &fatal))
    });
    let size = |it: &Instruction| {
        (
            it.span,
            1 + it.operands.len() as u64 / OPERANDS_PER_INSTRUCTION,
        )
    };
    require_sum_within(limits::EXPANSION, ways.flat_map(|(_, way)| way).map(size))?;
    for body in module.bodies_mut() {
        run_faults_first(body, &fatal);
    }
    remove_dead_blocks::run(module)
}

/// Whether a thread can learn through `op` what others have done.
fn listens(op: &Op, listeners: &Functions) -> bool {
    match op {
        Op::Load(access) => access.strength != Strength::Weak,
        Op::Call(call) => listeners.contains(&call.callee),
        Op::Store(_) | Op::Stack(_) | Op::Library(_) => false,
        _ => !op.is_pure(),
    }
}

/// Whether `op` never comes back.
fn is_fatal(op: &Op, fatal: &Functions) -> bool {
    runtime::always_faults(op) || matches!(op, Op::Call(call) if fatal.contains(&call.callee))
}

/// Returns whether any was needed.
fn add_polls(body: &mut Body, listeners: &Functions) -> bool {
    let mut turns = None;
    for id in blocks_in_loops(body) {
        let instructions = &mut body.blocks[id].instructions;
        if let Some(listener) = instructions.iter().find(|i| listens(&i.op, listeners)) {
            let turns = *turns.get_or_insert_with(|| body.registers.add(Type::U32));
            let poll = Instruction::new(listener.span, runtime::poll(), [turns], [turns.into()]);
            instructions.insert(0, poll);
        }
    }
    turns.is_some()
}

/// The blocks that a backward branch spans. In any order of blocks, those include all in loops.
fn blocks_in_loops(body: &Body) -> Vec<BlockId> {
    let mut last_source = vec![None; body.blocks.len()];
    for (id, block) in body.blocks.iter() {
        for target in block.terminator.successors() {
            last_source[target.index()] = Some(id);
        }
    }
    let mut end = None;
    let spanned = body.blocks.ids().filter(|&id| {
        end = end.max(last_source[id.index()]);
        end >= Some(id)
    });
    spanned.collect()
}

/// The first instructions that are sure to run from `start` on.
fn straight_line(body: &Body, start: BlockId) -> impl Iterator<Item = &Instruction> {
    let blocks = std::iter::successors(Some(&body.blocks[start]), |block| match block.terminator {
        Terminator::Jump(next) => Some(&body.blocks[next]),
        _ => None,
    });
    let instructions = blocks
        .take(MAX_BLOCKS)
        .flat_map(|block| &block.instructions);
    instructions.take(MAX_INSTRUCTIONS)
}

/// If one arm of a block's branch is sure to fault: its number, and its instructions up to the fault.
fn way_to_fault<'b>(
    body: &'b Body,
    block: BlockId,
    fatal: &Functions,
) -> Option<(usize, impl Iterator<Item = &'b Instruction> + use<'b>)> {
    let Terminator::Branch(_, targets) = body.blocks[block].terminator else {
        return None;
    };
    let fault = |start| straight_line(body, start).position(|i| is_fatal(&i.op, fatal));
    let (arm, last) = match targets.map(fault) {
        [Some(last), None] => (0, last),
        [None, Some(last)] => (1, last),
        _ => return None,
    };
    Some((arm, straight_line(body, targets[arm]).take(last + 1)))
}

fn run_faults_first(body: &mut Body, fatal: &Functions) {
    for id in body.blocks.ids() {
        let block = &mut body.blocks[id];
        // The wave has ended by then, and callers that tested for an exit would branch apart again.
        if block.terminator == Terminator::Exit
            && block.instructions.iter().any(|i| is_fatal(&i.op, fatal))
        {
            block.terminator = Terminator::Return;
        }
        let Terminator::Branch(predicate, mut targets) = block.terminator else {
            continue;
        };
        let Some((arm, way)) = way_to_fault(body, id, fatal) else {
            continue;
        };
        let instructions = way.cloned().collect();
        targets[arm] = body.blocks.add(Block {
            instructions,
            terminator: Terminator::Jump(targets[1 - arm]),
        });
        body.blocks[id].terminator = Terminator::Branch(predicate, targets);
    }
}
