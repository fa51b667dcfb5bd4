//! Turns functions' addresses into tokens, and indirect calls into direct ones.
//!
//! Each kernel is compiled on its own, with a copy of all that it reaches, so a code address would
//! mean nothing to the next. A token means the same in every kernel, in initializers and on the
//! host. An indirect call goes to a dispatcher, which compares the token with those of the functions
//! that fit. From here on the call graph is complete, for our passes and for LLVM.

use std::{collections::BTreeSet, mem};

use ptx_parser::Span;
use rustc_hash::FxHashMap;

use crate::{
    Result,
    ir::{
        Access, Block, Body, Builder, Call, Comparison, Definition, Function, FunctionId,
        Initializer, Instruction, Layout, Local, Module, Op, Operand, Prototype, Space, Symbol,
        Terminator, Type,
    },
    runtime::{self, Cause},
};

pub fn run(module: &mut Module) -> Result<()> {
    let (taken, calls) = survey(module);
    if taken.is_empty() && calls.is_empty() {
        return Ok(());
    }
    let tokens = Tokens::new(module);
    let dispatchers = add_dispatchers(module, &taken, calls, tokens);

    write_initializers(module);
    for body in module.bodies_mut() {
        let (mut locals, mut token_slot) = (mem::take(&mut body.locals), None);
        body.rewrite(|builder, instruction| match &instruction.op {
            &Op::FunctionAddress(function, ty) => {
                builder.push(
                    Op::Move(ty),
                    instruction.results,
                    [tokens.operand(function)],
                );
            }
            Op::CallIndirect(prototype) => {
                let layout = Layout { size: 8, align: 8 };
                let slot = *token_slot.get_or_insert_with(|| locals.add(Local { layout }));
                let slot = Operand::Address(Symbol::Local(slot), 0);
                call_dispatcher(
                    builder,
                    dispatchers[prototype],
                    prototype,
                    &instruction,
                    slot,
                );
            }
            _ => builder.instructions.push(instruction),
        });
        body.locals = locals;
    }
    Ok(())
}

/// The part of the pass that needs no body.
pub fn write_initializers(module: &mut Module) {
    let tokens = Tokens::new(module);
    for (_, variable) in module.variables.iter_mut() {
        if let Definition::Defined(initializer) = &mut variable.definition {
            write_tokens(initializer, tokens);
        }
    }
}

/// The token crosses the call in `slot`, as the first argument.
fn call_dispatcher(
    builder: &mut Builder,
    callee: FunctionId,
    prototype: &Prototype,
    call: &Instruction,
    slot: Operand,
) {
    let mut operands = call.operands.clone();
    let token = operands.remove(0);
    builder.push(
        Op::Store(Access::weak(Space::Local, Type::U64)),
        [],
        [slot, token],
    );
    operands.insert(prototype.returns.len(), slot);
    let signature = with_token(prototype).direct_signature();
    builder.push(Op::Call(Box::new(Call { callee, signature })), [], operands);
}

fn with_token(prototype: &Prototype) -> Prototype {
    let token = [Type::U64.bytes().into()];
    Prototype {
        returns: prototype.returns.clone(),
        params: [&token, &*prototype.params].concat().into(),
    }
}

/// The functions whose addresses are taken, and the indirect calls.
fn survey(module: &Module) -> (BTreeSet<FunctionId>, Vec<(Prototype, Span)>) {
    let (mut taken, mut calls) = (BTreeSet::new(), Vec::new());
    for (_, variable) in module.variables.iter() {
        if let Definition::Defined(initializer) = &variable.definition {
            taken.extend(initializer.functions.iter().map(|place| place.target));
        }
    }
    for instruction in module.instructions() {
        match &instruction.op {
            Op::FunctionAddress(function, _) => drop(taken.insert(*function)),
            Op::CallIndirect(prototype) => {
                calls.push((Prototype::clone(prototype), instruction.span))
            }
            _ => {}
        }
    }
    (taken, calls)
}

/// Tokens are not null, fit the 32 bits that PTX lets a program keep of them, and are even, since a
/// C++ pointer to a member function marks a virtual one by its low bit.
#[derive(Clone, Copy)]
struct Tokens {
    first: u64,
}

impl Tokens {
    /// Where they start depends on the module, so that another's pointer faults and does not call
    /// the wrong function. It depends on nothing else, so that compiled code can be kept.
    fn new(module: &Module) -> Self {
        Self {
            first: 2 * (1 + module.identity % (1 << 30)),
        }
    }

    fn of(self, function: FunctionId) -> u64 {
        self.first + 2 * function.index() as u64
    }

    fn operand(self, function: FunctionId) -> Operand {
        Operand::Immediate(self.of(function))
    }
}

fn write_tokens(initializer: &mut Initializer, tokens: Tokens) {
    for place in mem::take(&mut initializer.functions) {
        let token = tokens.of(place.target).to_le_bytes();
        let part = &token[place.first_byte.into()..][..place.len.into()];
        initializer.bytes.overwrite(place.offset, part);
    }
}

/// Calls with the same prototype share a dispatcher.
fn add_dispatchers(
    module: &mut Module,
    taken: &BTreeSet<FunctionId>,
    calls: Vec<(Prototype, Span)>,
    tokens: Tokens,
) -> FxHashMap<Prototype, FunctionId> {
    let mut candidates = FxHashMap::<Prototype, Vec<FunctionId>>::default();
    for (id, function) in module.functions.iter() {
        if taken.contains(&id) && function.kernel.is_none() {
            let peers = candidates.entry(function.prototype.clone());
            peers.or_default().push(id);
        }
    }
    let mut dispatchers = FxHashMap::default();
    for (prototype, span) in calls {
        let number = dispatchers.len();
        dispatchers
            .entry(prototype)
            .or_insert_with_key(|prototype| {
                let candidates = candidates.remove(prototype).unwrap_or_default();
                module.functions.add(Function {
                    name: format!("dispatch.{number}"),
                    span,
                    prototype: with_token(prototype),
                    kernel: None,
                    body: Some(dispatcher(prototype, candidates, tokens, span)),
                })
            });
    }
    dispatchers
}

/// Calls the candidate whose token is the first parameter, with the others.
fn dispatcher(
    prototype: &Prototype,
    candidates: Vec<FunctionId>,
    tokens: Tokens,
    span: Span,
) -> Body {
    let mut body = Body::with_prototype(&with_token(prototype));
    let locals = body.returns.iter().chain(&body.params);
    let mut slots: Vec<_> = locals
        .filter_map(|param| Some(Operand::Address(Symbol::Local(param.local()?), 0)))
        .collect();
    let token = slots.remove(prototype.returns.len());

    let mut current = Body::ENTRY;
    let load = Op::Load(Access::weak(Space::Local, Type::U64));
    let token = body.builder(current, span).value(load, [token]);
    let done = body.blocks.add(Block::default());
    for callee in candidates {
        let targets @ [found, next] = [(); 2].map(|()| body.blocks.add(Block::default()));
        let equals = Op::Compare(Comparison::Eq, Type::U64);
        let mut test = body.builder(current, span);
        let matches = test.values(equals, [token, tokens.operand(callee)])[0];
        body.blocks[current].terminator = Terminator::Branch(matches, targets);

        let signature = prototype.direct_signature();
        let call = Op::Call(Box::new(Call { callee, signature }));
        body.builder(found, span).push(call, [], slots.clone());
        body.blocks[found].terminator = Terminator::Jump(done);
        current = next;
    }
    runtime::raise(&mut body.builder(current, span), Cause::BadCall, token);
    body.blocks[current].terminator = Terminator::Exit;
    body
}
