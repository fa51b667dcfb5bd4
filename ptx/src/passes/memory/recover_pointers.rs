//! Keeps addresses as pointers where their origin is known.
//!
//! PTX computes addresses as integers, which hides them from LLVM: a local array could not be
//! promoted to registers, nor a generic access be given its state space. So each register that
//! always holds an address in one space gets a twin of pointer type, computed beside it, and
//! accesses go through the twin. The integer stays as it was, for any other use.

use rustc_hash::FxHashMap;

use crate::{
    Result,
    analysis::{facts::Facts, origin},
    ir::{
        Body, Builder, Conversion, Instruction, IntegerOp, Module, Op, Operand, Register,
        SharedArena, Space, Symbol, Type, Variable,
    },
};

type Origin = origin::Origin<Space>;

pub fn run(module: &mut Module) -> Result<()> {
    let functions = module.functions.iter_mut();
    for body in functions.filter_map(|(_, function)| function.body.as_mut()) {
        let analysis = Analysis::new(body, &module.variables);
        let mut rewriter = Rewriter {
            analysis,
            twins: FxHashMap::default(),
        };
        body.rewrite(|builder, instruction| rewriter.instruction(builder, instruction));
    }
    Ok(())
}

struct Analysis<'m> {
    variables: &'m SharedArena<Variable>,
    origins: Facts<Origin>,
}

impl<'m> Analysis<'m> {
    fn new(body: &Body, variables: &'m SharedArena<Variable>) -> Self {
        let literal = |operand| Origin::of_literal(operand, variables);
        let origins = Facts::solve(body, literal, Origin::of_instruction);
        Self { variables, origins }
    }

    fn operand(&self, operand: Operand) -> Origin {
        match operand.register() {
            Some(register) => self.origins.of(register).unwrap_or(Origin::Mixed),
            None => Origin::of_literal(operand, self.variables),
        }
    }
}

impl Origin {
    fn of_literal(operand: Operand, variables: &SharedArena<Variable>) -> Self {
        match operand {
            Operand::Address(Symbol::Local(_), _) => Self::Within(Space::Local),
            Operand::Address(Symbol::KernelParam(_), _) => Self::Within(Space::KernelParam),
            Operand::Address(Symbol::Variable(id), _) => {
                let variable = variables.get(id);
                variable.map_or(Self::Mixed, |variable| Self::Within(variable.space))
            }
            _ => Self::Plain,
        }
    }

    fn of_instruction(instruction: &Instruction, operands: &[Option<Self>]) -> Option<Self> {
        match instruction.op {
            Op::CastPointer { to, .. } => Some(Self::Within(to)),
            _ => Self::of_result(instruction, operands, Self::of_arithmetic),
        }
    }

    fn of_arithmetic(op: &Op, origins: &[Self]) -> Self {
        use origin::Origin::{Mixed, Plain, Within};
        let fits = |ty: Type, space| ty.holds_address_in(space);
        match (op, origins) {
            (&Op::Move(ty), &[Within(space)])
            | (
                &Op::Integer(IntegerOp::Add, ty),
                &[Within(space), Plain] | &[Plain, Within(space)],
            )
            | (&Op::Integer(IntegerOp::Sub, ty), &[Within(space), Plain])
                if fits(ty, space) =>
            {
                Within(space)
            }
            (
                &Op::Convert(Conversion {
                    to,
                    from,
                    saturate: false,
                    ..
                }),
                &[Within(space)],
            ) if fits(to, space) && fits(from, space) => Within(space),
            _ => Mixed,
        }
    }
}

struct Rewriter<'m> {
    analysis: Analysis<'m>,
    twins: FxHashMap<Register, Register>,
}

impl Rewriter<'_> {
    fn instruction(&mut self, builder: &mut Builder, mut instruction: Instruction) {
        let types = instruction.op.signature().operands;
        for (operand, ty) in instruction.operands.iter_mut().zip(types) {
            if let Type::Pointer(space) = ty
                && self.analysis.operand(*operand) == Origin::Within(space)
            {
                *operand = self.pointer(builder, *operand, space);
            }
        }
        let twin = instruction.results.first().and_then(|&result| {
            let Origin::Within(space) = self.analysis.operand(result.into()) else {
                return None;
            };
            // Both are computed before either is written, as the result may also be an operand.
            let value = self.compute_pointer(builder, &instruction, space);
            Some((self.twin(builder, result, space), value, space))
        });
        builder.instructions.push(instruction);
        if let Some((twin, value, space)) = twin {
            builder.push(Op::Move(Type::Pointer(space)), [twin], [value]);
        }
    }

    /// The result of an instruction that the analysis took for a pointer into `space`.
    fn compute_pointer(
        &mut self,
        builder: &mut Builder,
        instruction: &Instruction,
        space: Space,
    ) -> Operand {
        let x = &instruction.operands;
        match instruction.op {
            Op::CastPointer { .. } => builder.value(instruction.op.clone(), [x[0]]),
            // An operand of pointer type has been given its twin already.
            Op::Move(Type::Pointer(_)) => x[0],
            Op::Select(_) => {
                let [first, second] =
                    [x[0], x[1]].map(|operand| self.pointer(builder, operand, space));
                builder.value(Op::Select(Type::Pointer(space)), [first, second, x[2]])
            }
            Op::Integer(op, ty) => {
                let base_first = self.analysis.operand(x[1]) == Origin::Plain;
                let (base, mut offset) = if base_first {
                    (x[0], x[1])
                } else {
                    (x[1], x[0])
                };
                if op == IntegerOp::Sub {
                    offset = builder.value(Op::Integer(IntegerOp::Neg, ty), [offset]);
                }
                if ty.bits() > space.address_bits() {
                    offset =
                        builder.value(Op::Convert(Conversion::resize(Type::U32, ty)), [offset]);
                }
                let base = self.pointer(builder, base, space);
                builder.value(Op::OffsetPointer(space), [base, offset])
            }
            _ => self.pointer(builder, x[0], space),
        }
    }

    /// The same address, through twins.
    fn pointer(&mut self, builder: &mut Builder, operand: Operand, space: Space) -> Operand {
        match operand {
            Operand::Register(register) => self.twin(builder, register, space).into(),
            Operand::Displaced(register, offset) => {
                Operand::Displaced(self.twin(builder, register, space), offset)
            }
            Operand::Immediate(_) | Operand::Address(..) => operand,
        }
    }

    fn twin(&mut self, builder: &mut Builder, register: Register, space: Space) -> Register {
        let twin = self.twins.entry(register);
        *twin.or_insert_with(|| builder.registers.add(Type::Pointer(space)))
    }
}
