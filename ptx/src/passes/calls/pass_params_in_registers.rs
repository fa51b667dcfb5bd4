//! The calling convention: a parameter's bytes cross a call as words in registers.
//!
//! Caller and callee each keep their own local, so that LLVM can promote both. The words depend on
//! the parameter's size alone, and so any two declarations of a function agree on them.

use std::mem;

use ptx_parser::{Span, limits};
use rustc_hash::FxHashMap;

use crate::{
    Error, Result,
    error::{require_sum_within, require_within},
    ir::{
        Access, Arena, Body, Builder, Call, Instruction, Local, LocalId, Module, Op, Operand,
        Param, Register, Signature, Space, Symbol, Terminator, Type,
    },
};

/// A call of up to this many words costs no more than its text suggests.
const ORDINARY_WORDS: u64 = 32;

pub fn run(module: &mut Module) -> Result<()> {
    check_limits(module)?;
    let functions = module.functions.iter();
    let return_counts: FxHashMap<_, _> = functions
        .filter_map(|(id, function)| Some((id, function.body.as_ref()?.returns.len())))
        .collect();

    for (_, function) in module.functions.iter_mut() {
        let Some(body) = &mut function.body else {
            return Err(Error::Internal(format!("`{}` has no body", function.name)));
        };
        let mut locals = mem::take(&mut body.locals);
        body.rewrite(|builder, instruction| match &instruction.op {
            Op::Call(call) => {
                let returns = return_counts.get(&call.callee).copied().unwrap_or(0);
                rewrite_call(builder, &mut locals, call, &instruction.operands, returns);
            }
            _ => builder.instructions.push(instruction),
        });
        body.locals = locals;
        rewrite_own_params(body, function.span);
    }
    Ok(())
}

/// Goes over each place that is to copy parameters: calls, and the start and the ends of a body.
fn check_limits(module: &Module) -> Result<()> {
    let mut copies = Vec::new();
    for (_, function) in module.functions.iter() {
        let Some(body) = &function.body else { continue };
        let size = |local| body.locals[local].layout.size;
        let own = |params: &[Param]| params.iter().filter_map(Param::local).map(size).sum();
        let (params, returns): (u64, u64) = (own(&body.params), own(&body.returns));
        require_within(limits::CALL, params + returns, function.span)?;

        let ends = (body.blocks.values()).filter(|it| it.terminator == Terminator::Return);
        copies.push((function.span, params));
        copies.extend(ends.map(|_| (function.span, returns)));
        let calls = body
            .instructions()
            .filter(|it| matches!(it.op, Op::Call(_)));
        copies.extend(calls.map(|it| (it.span, slots(&it.operands).map(size).sum())));
    }
    let expansion = |(span, bytes): (_, u64)| (span, (bytes / 8).saturating_sub(ORDINARY_WORDS));
    require_sum_within(limits::EXPANSION, copies.into_iter().map(expansion))
}

/// The locals of a call's results, and then those of its arguments.
fn slots(operands: &[Operand]) -> impl Iterator<Item = LocalId> {
    operands.iter().filter_map(|operand| match operand {
        Operand::Address(Symbol::Local(local), _) => Some(*local),
        _ => None,
    })
}

/// A piece of a parameter, in its local and in its register.
struct Word {
    address: Operand,
    ty: Type,
    register: Register,
}

impl Word {
    fn load(&self, span: Span) -> Instruction {
        let load = Op::Load(Access::weak(Space::Local, self.ty));
        Instruction::new(span, load, [self.register], [self.address])
    }

    fn store(&self, span: Span) -> Instruction {
        let store = Op::Store(Access::weak(Space::Local, self.ty));
        Instruction::new(span, store, [], [self.address, self.register.into()])
    }
}

/// Cuts locals into words, and pads and aligns them to suit.
fn words(
    params: impl IntoIterator<Item = LocalId>,
    locals: &mut Arena<Local>,
    registers: &mut Arena<Type>,
) -> Vec<Word> {
    let mut words = Vec::new();
    for local in params {
        let layout = &mut locals[local].layout;
        layout.size = layout.size.next_multiple_of(4);
        layout.align = layout.align.max(if layout.size >= 8 { 8 } else { 4 });
        for offset in (0..layout.size).step_by(8) {
            let ty = if layout.size - offset >= 8 {
                Type::B64
            } else {
                Type::B32
            };
            words.push(Word {
                address: Operand::Address(Symbol::Local(local), offset.cast_signed()),
                ty,
                register: registers.add(ty),
            });
        }
    }
    words
}

fn rewrite_call(
    builder: &mut Builder,
    locals: &mut Arena<Local>,
    call: &Call,
    operands: &[Operand],
    returns: usize,
) {
    let mut slots = slots(operands);
    let results = words(slots.by_ref().take(returns), locals, builder.registers);
    let arguments = words(slots, locals, builder.registers);
    let signature = Signature {
        results: results.iter().map(|word| word.ty).collect(),
        operands: arguments.iter().map(|word| word.ty).collect(),
    };

    let span = builder.span;
    builder
        .instructions
        .extend(arguments.iter().map(|word| word.load(span)));
    builder.push(
        Op::Call(Box::new(Call { signature, ..*call })),
        results.iter().map(|word| word.register),
        arguments.iter().map(|word| word.register.into()),
    );
    builder
        .instructions
        .extend(results.iter().map(|word| word.store(span)));
}

fn rewrite_own_params(body: &mut Body, span: Span) {
    let [params, returns] = [&mut body.params, &mut body.returns].map(|list| {
        let slots = list.drain(..).filter_map(|param| match param {
            Param::Memory(local) => Some(local),
            Param::Register(_) => None,
        });
        let words = words(slots, &mut body.locals, &mut body.registers);
        list.extend(words.iter().map(|word| Param::Register(word.register)));
        words
    });

    let entry = &mut body.blocks[Body::ENTRY].instructions;
    entry.splice(..0, params.iter().map(|word| word.store(span)));
    for block in body.blocks.values_mut() {
        if block.terminator == Terminator::Return {
            block
                .instructions
                .extend(returns.iter().map(|word| word.load(span)));
        }
    }
}
