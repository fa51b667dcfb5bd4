//! Builds PTX's numbered barriers from the hardware's one, and from shared memory.
//!
//! A barrier that all threads wait at needs no number, as they can only wait at one at a time. It
//! becomes the hardware's. The others go to `device/barrier.c`.

use std::mem;

use ptx_parser::Span;

use crate::{
    Result,
    ir::{
        Access, Atomic, Axis, BarrierAction, Block, Body, Builder, Instruction, IntegerOp, Layout,
        Module, Op, Operand, Order, Product, Scope, SharedArena, Signature, Space, SpecialRegister,
        Symbol, Terminator,
        Type::{self, U32},
        Variable,
    },
    runtime,
};

const ZERO: Operand = Operand::Immediate(0);
/// The size of `State` in `device/barrier.c`.
const STATE_BYTES: u64 = 144;

pub fn run(module: &mut Module) -> Result<()> {
    if !module
        .instructions()
        .any(|it| it.barrier_action().is_some())
    {
        return Ok(());
    }
    let in_software = numbers_in_software(module);

    let may_fault = module.instructions().any(|it| runtime::may_fault(&it.op));
    let wait = if may_fault { "wait_or_end" } else { "wait" };

    let (mut state, mut counter) = (None, None);
    let variables = &mut module.variables;
    let functions = module.functions.iter_mut();
    for body in functions.filter_map(|(_, function)| function.body.as_mut()) {
        body.rewrite(|builder, barrier| match barrier.barrier_action() {
            None => builder.instructions.push(barrier),
            Some(action) if possible_numbers(&barrier) & in_software != 0 => {
                let add = || add_shared(variables, "barriers", STATE_BYTES, barrier.span);
                let state = *state.get_or_insert_with(add);
                call_library(builder, action, barrier, state, wait);
            }
            Some(BarrierAction::Count) => {
                let add = || add_shared(variables, "barrier_count", 4, barrier.span);
                let counter = *counter.get_or_insert_with(add);
                count(builder, barrier, counter);
            }
            Some(_) => builder.push(Op::Barrier, [], []),
        });
    }

    for (_, function) in module.functions.iter_mut() {
        if let (Some(state), Some(_), Some(body)) = (state, &function.kernel, &mut function.body) {
            begin_and_leave(body, state, function.span);
        }
    }
    Ok(())
}

/// All uses of a number must agree, and so must all that a number in a register may stand for.
fn numbers_in_software(module: &Module) -> u32 {
    let barriers = || {
        module
            .instructions()
            .filter(|it| it.barrier_action().is_some())
    };
    let partial = barriers()
        .filter(|it| it.is_partial_barrier())
        .map(possible_numbers);
    let partial = partial.fold(0, |all, numbers| all | numbers);
    let touched = barriers()
        .map(possible_numbers)
        .filter(|numbers| numbers & partial != 0);
    touched.fold(0, |all, numbers| all | numbers)
}

/// A bit for each number that the barrier may have.
fn possible_numbers(barrier: &Instruction) -> u32 {
    match barrier.operands[0] {
        Operand::Immediate(number) => 1 << (number & 31),
        _ => 0xffff,
    }
}

fn add_shared(variables: &mut SharedArena<Variable>, name: &str, size: u64, span: Span) -> Operand {
    let align = size.min(8) as u32;
    let variable = variables.add(Variable::shared(name, Layout { size, align }, span));
    Operand::Address(Symbol::Variable(variable), 0)
}

/// Counts votes between hardware barriers.
fn count(builder: &mut Builder, count: Instruction, counter: Operand) {
    let access = Access::weak(Space::Shared, U32);
    let add = Atomic::add_in_block(Space::Shared, U32, Order::Relaxed);

    // Some threads may still be reading the last count.
    builder.push(Op::Barrier, [], []);
    builder.push(Op::Store(access), [], [counter, ZERO]);
    builder.push(Op::Barrier, [], []);
    let vote = vote(builder, &count);
    builder.value(Op::Atomic(add), [counter, vote]);
    builder.push(Op::Barrier, [], []);
    builder.push(Op::Load(access), count.results, [counter]);
}

fn vote(builder: &mut Builder, barrier: &Instruction) -> Operand {
    match barrier.operands.get(2) {
        Some(&vote) => builder.value(Op::Select(U32), [Operand::Immediate(1), ZERO, vote]),
        None => ZERO,
    }
}

fn call_library(
    builder: &mut Builder,
    action: BarrierAction,
    barrier: Instruction,
    state: Operand,
    wait: &'static str,
) {
    let (number, threads) = (barrier.operands[0], barrier.operands[1]);
    if action != BarrierAction::Wait {
        let vote = vote(builder, &barrier);
        builder.push(Op::Fence(Order::Release, Scope::Cta), [], []);
        call(builder, "arrive", &[], state, &[number, threads, vote]);
    }
    if action != BarrierAction::Arrive {
        let votes = call(builder, wait, &[U32], state, &[number, threads]);
        builder.push(Op::Fence(Order::Acquire, Scope::Cta), [], []);
        if action == BarrierAction::Count {
            builder.push(Op::Move(U32), barrier.results, votes);
        }
    }
}

/// Each function takes the state and the warp's number before its other arguments.
fn call(
    builder: &mut Builder,
    function: &'static str,
    results: &[Type],
    state: Operand,
    others: &[Operand],
) -> Option<Operand> {
    let warp = builder.value(Op::Special(SpecialRegister::WarpId), []);
    let mut signature = Signature::new(results, &[Type::Pointer(Space::Shared), U32]);
    signature.operands.extend(others.iter().map(|_| U32));
    let operands = [state, warp].into_iter().chain(others.iter().copied());
    let results = builder.values(Op::library("barrier", function, signature), operands);
    results.first().map(|&result| result.into())
}

/// Makes a kernel set the state up, and report each warp's end. That has one block, which the
/// lanes reach together.
fn begin_and_leave(body: &mut Body, state: Operand, span: Span) {
    let blocks = body.blocks.ids();
    let end = body.blocks.add(Block::default());
    for block in blocks {
        if body.blocks[block].terminator == Terminator::Return {
            body.blocks[block].terminator = Terminator::Jump(end);
        }
    }
    call(&mut body.builder(end, span), "leave", &[], state, &[]);

    let rest = mem::take(&mut body.blocks[Body::ENTRY].instructions);
    let mut builder = body.builder(Body::ENTRY, span);
    let [x, y, z] = [Axis::X, Axis::Y, Axis::Z]
        .map(|axis| builder.value(Op::Special(SpecialRegister::Ntid(axis)), []));
    let multiply = Op::Integer(IntegerOp::Mul(Product::Lo), U32);
    let area = builder.value(multiply.clone(), [x, y]);
    let threads = builder.value(multiply, [area, z]);
    call(&mut builder, "begin", &[], state, &[threads]);
    builder.push(Op::Barrier, [], []);
    builder.instructions.extend(rest);
}
