//! Builds [`Op::BarrierCount`] from plain barriers and a counter in shared memory.

use crate::{
    Result,
    ir::{
        Access, Atomic, AtomicOp, Builder, Definition, Initializer, Instruction, Layout, Module,
        Op, Operand, Order, Scope, Space, Symbol, Type, Variable,
    },
};

pub fn run(module: &mut Module) -> Result<()> {
    let mut counter = None;
    let functions = module.functions.iter_mut();
    for body in functions.filter_map(|(_, function)| function.body.as_mut()) {
        body.rewrite(|builder, instruction| {
            if instruction.op != Op::BarrierCount {
                return builder.instructions.push(instruction);
            }
            let counter = *counter.get_or_insert_with(|| {
                module.variables.add(Variable {
                    name: "barrier_count".to_owned(),
                    span: instruction.span,
                    space: Space::Shared,
                    layout: Layout { size: 4, align: 4 },
                    managed: false,
                    definition: Definition::Defined(Initializer::default()),
                })
            });
            expand(
                builder,
                instruction,
                Operand::Address(Symbol::Variable(counter), 0),
            );
        });
    }
    Ok(())
}

fn expand(builder: &mut Builder, count: Instruction, counter: Operand) {
    let access = Access::weak(Space::Shared, Type::U32);
    let add = Atomic {
        op: AtomicOp::Add,
        space: Space::Shared,
        ty: Type::U32,
        order: Order::Relaxed,
        scope: Scope::Cta,
    };
    let (zero, one) = (Operand::Immediate(0), Operand::Immediate(1));

    // Some threads may still be reading the last count.
    builder.push(Op::Barrier, [], []);
    builder.push(Op::Store(access), [], [counter, zero]);
    builder.push(Op::Barrier, [], []);
    let vote = builder.value(Op::Select(Type::U32), [one, zero, count.operands[0]]);
    builder.value(Op::Atomic(add), [counter, vote]);
    builder.push(Op::Barrier, [], []);
    builder.push(Op::Load(access), count.results, [counter]);
}
