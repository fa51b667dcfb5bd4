//! Inlines the calls that hide a wait: a lock's two halves, or all of `__shfl_sync` in a debug build.

use std::mem;

use super::sites::follow;
use crate::{
    analysis::call_graph::Functions,
    ir::{
        Block, BlockId, Body, FunctionId, Id, Instruction, Module, Op, Operand, Param, Register,
        Symbol, Terminator,
    },
};

/// The most instructions and blocks to add to one function.
const MAX_GROWTH: usize = 200_000;
/// A function that finds the [`Allowance`] spent may still grow to this many times its size.
const LEAST_GROWTH_FACTOR: usize = 32;
/// For the size of a function, which could declare any number of them.
const VARIABLES_PER_INSTRUCTION: usize = 16;

/// How much the functions that were left out of kernels have grown. They share one [`MAX_GROWTH`], or
/// each level of a deep tree of calls would take all of it again.
#[derive(Default)]
pub struct Allowance {
    spent: usize,
}

fn size(body: &Body) -> usize {
    let variables = body.registers.len() + body.locals.len();
    body.instructions().count() + body.blocks.len() + variables / VARIABLES_PER_INSTRUCTION
}

/// A function's place in the tree of inlined calls.
struct Frame {
    function: FunctionId,
    caller: Option<usize>,
}

/// A copy of `root`'s body that holds the `wanted` functions, unless they recur or are too many.
pub fn flatten(
    module: &Module,
    root: FunctionId,
    wanted: &Functions,
    shared: &mut Allowance,
) -> Body {
    let body_of = |id| module.functions.get(id)?.body.as_ref();
    let mut body = body_of(root).cloned().unwrap_or_default();
    let mut frames = vec![Frame {
        function: root,
        caller: None,
    }];
    let mut pending: Vec<_> = body.blocks.ids().map(|block| (block, 0)).collect();
    let is_kernel = (module.functions.get(root)).is_some_and(|it| it.kernel.is_some());
    let own = &mut Allowance::default();
    let allowance = if is_kernel { own } else { shared };
    let left = MAX_GROWTH.saturating_sub(allowance.spent);
    let most = left.max(LEAST_GROWTH_FACTOR * size(&body)).min(MAX_GROWTH);
    let mut growth = 0;

    while let Some((mut current, frame)) = pending.pop() {
        let Block {
            instructions,
            terminator,
        } = mem::take(&mut body.blocks[current]);
        for instruction in instructions {
            let mut callers = std::iter::successors(Some(frame), |&it| frames[it].caller);
            if let Op::Call(call) = &instruction.op
                && wanted.contains(&call.callee)
                && growth < most
                && callers.all(|it| frames[it].function != call.callee)
                && let Some(callee) = body_of(call.callee)
            {
                growth += size(callee);
                let after = follow(&mut body, current);
                let first = body.blocks.len();
                splice(&mut body, current, &instruction, callee, after);
                pending.extend((first..body.blocks.len()).map(|it| (Id::new(it), frames.len())));
                frames.push(Frame {
                    function: call.callee,
                    caller: Some(frame),
                });
                current = after;
            } else {
                body.blocks[current].instructions.push(instruction);
            }
        }
        body.blocks[current].terminator = terminator;
    }
    allowance.spent += growth;
    body
}

/// Puts a copy of `callee` between two blocks, in place of `call`.
fn splice(body: &mut Body, before: BlockId, call: &Instruction, callee: &Body, after: BlockId) {
    let (registers, locals, blocks) = (body.registers.len(), body.locals.len(), body.blocks.len());
    let renamed = |register: Register| Id::new(registers + register.index());
    callee
        .registers
        .values()
        .for_each(|&ty| _ = body.registers.add(ty));
    callee
        .locals
        .values()
        .for_each(|&local| _ = body.locals.add(local));

    for mut block in callee.blocks.values().cloned() {
        for instruction in &mut block.instructions {
            instruction
                .results
                .iter_mut()
                .for_each(|it| *it = renamed(*it));
            for operand in &mut instruction.operands {
                match operand {
                    Operand::Register(it) | Operand::Displaced(it, _) => *it = renamed(*it),
                    Operand::Address(Symbol::Local(it), _) => *it = Id::new(locals + it.index()),
                    Operand::Address(..) | Operand::Immediate(_) => {}
                }
            }
        }
        for target in block.terminator.successors_mut() {
            *target = Id::new(blocks + target.index());
        }
        match &mut block.terminator {
            Terminator::Branch(it, _) | Terminator::Switch(it, _) => *it = renamed(*it),
            Terminator::Return => block.terminator = Terminator::Jump(after),
            Terminator::Jump(_) | Terminator::Exit => {}
        }
        body.blocks.add(block);
    }

    body.blocks[before].terminator = Terminator::Jump(Id::new(blocks + Body::ENTRY.index()));
    let own =
        |params: &'_ [Param]| -> Vec<_> { params.iter().filter_map(Param::register).collect() };
    for (param, &argument) in own(&callee.params).into_iter().zip(&call.operands) {
        let copy = Op::Move(callee.registers[param]);
        body.builder(before, call.span)
            .push(copy, [renamed(param)], [argument]);
    }
    for (value, &result) in own(&callee.returns).into_iter().zip(&call.results) {
        let copy = Op::Move(callee.registers[value]);
        body.builder(after, call.span)
            .push(copy, [result], [renamed(value).into()]);
    }
}
