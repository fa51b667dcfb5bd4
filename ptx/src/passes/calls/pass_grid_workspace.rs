//! Gives the kernels that ask for a cooperative launch's workspace a last parameter for its address.
//!
//! Their callees find it in shared memory. Every thread stores it there first, so no barrier is needed.

use crate::{
    Result,
    ir::{
        Access, Body, Builder, Function, Instruction, KernelParam, Layout, Module, Op, Operand,
        Space, SpecialRegister, Symbol, Type::U64, Variable,
    },
};

const READ: Op = Op::Special(SpecialRegister::GridWorkspace);

pub fn run(module: &mut Module) -> Result<()> {
    let readers = module.functions.iter().map(|(_, function)| function);
    let readers: Vec<_> = readers.filter(|function| reads(function)).collect();
    if readers.is_empty() {
        return Ok(());
    }
    let callee = readers.iter().find(|function| function.kernel.is_none());
    let relay = callee.map(|callee| callee.span).map(|span| {
        let layout = Layout { size: 8, align: 8 };
        let variable = module
            .variables
            .add(Variable::shared("grid_workspace", layout, span));
        Operand::Address(Symbol::Variable(variable), 0)
    });
    for (_, function) in module.functions.iter_mut() {
        if relay.is_some() || reads(function) {
            rewrite(function, relay);
        }
    }
    Ok(())
}

fn reads(function: &Function) -> bool {
    let mut instructions = function.body.iter().flat_map(Body::instructions);
    instructions.any(|instruction| instruction.op == READ)
}

fn rewrite(function: &mut Function, relay: Option<Operand>) {
    let (space, address) = match (&mut function.kernel, relay) {
        (Some(kernel), _) => {
            let symbol = Symbol::KernelParam(kernel.params.len() as u32);
            let end = kernel
                .params
                .last()
                .map_or(0, |last| last.offset + last.size);
            kernel.params.push(KernelParam {
                offset: end.next_multiple_of(8),
                size: 8,
                align: 8,
            });
            kernel.takes_grid_workspace = true;
            (Space::KernelParam, Operand::Address(symbol, 0))
        }
        (None, Some(relay)) => (Space::Shared, relay),
        (None, None) => return,
    };
    let Some(body) = &mut function.body else {
        return;
    };
    let load = Op::Load(Access::weak(space, U64));
    body.rewrite(
        |builder, instruction: Instruction| match instruction.op == READ {
            true => builder.push(load.clone(), instruction.results, [address]),
            false => builder.instructions.push(instruction),
        },
    );

    if let (Space::KernelParam, Some(relay)) = (space, relay) {
        let mut prologue = Vec::new();
        let mut builder = Builder {
            registers: &mut body.registers,
            instructions: &mut prologue,
            span: function.span,
            flush: None,
        };
        let workspace = builder.value(load, [address]);
        builder.push(
            Op::Store(Access::weak(Space::Shared, U64)),
            [],
            [relay, workspace],
        );
        body.blocks[Body::ENTRY].instructions.splice(..0, prologue);
    }
}
