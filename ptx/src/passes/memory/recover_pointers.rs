//! Keeps addresses as pointers where their origin is known.
//!
//! PTX computes addresses as integers, which hides them from LLVM: a local array could not be
//! promoted to registers, nor a generic access be given its state space. So each register that
//! always holds an address in one space gets a twin of pointer type, computed beside it, and
//! accesses go through the twin. The integer stays as it was, for any other use.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    Result,
    analysis::facts::{Fact, Facts, join},
    ir::{
        Body, Builder, Conversion, Instruction, IntegerOp, Module, Op, Operand, Register,
        SharedArena, Space, Symbol, Type, Variable,
    },
};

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

/// What a register holds, on all paths and at all times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// A number that stems from no known address.
    Plain,
    /// A known address plus plain numbers.
    Pointer(Space),
    /// Anything else that stems from an address. `p + (q - p)` must not pass for a pointer into `p`.
    Mixed,
}

impl Fact for Origin {
    const FOREIGN: Self = Self::Plain;

    fn join(self, _: Self) -> Self {
        Self::Mixed
    }
}

struct Analysis<'m> {
    variables: &'m SharedArena<Variable>,
    origins: Facts<Origin>,
}

impl<'m> Analysis<'m> {
    fn new(body: &Body, variables: &'m SharedArena<Variable>) -> Self {
        let literal = |operand| Origin::of_literal(operand, variables);
        let origins = Facts::solve(body, literal, Origin::of_result);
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
            Operand::Address(Symbol::Local(_), _) => Self::Pointer(Space::Local),
            Operand::Address(Symbol::KernelParam(_), _) => Self::Pointer(Space::KernelParam),
            Operand::Address(Symbol::Variable(id), _) => {
                let variable = variables.get(id);
                variable.map_or(Self::Mixed, |variable| Self::Pointer(variable.space))
            }
            _ => Self::Plain,
        }
    }

    fn of_result(instruction: &Instruction, operands: &[Option<Self>]) -> Option<Self> {
        match instruction.op {
            Op::CastPointer { to, .. } => Some(Self::Pointer(to)),
            Op::Select(_) => join(operands[0], operands[1]),
            ref op if matches!(op, Op::Compare(..)) || !op.is_pure() => Some(Self::Plain),
            ref op => {
                let origins: Option<SmallVec<[_; 4]>> = operands.iter().copied().collect();
                Some(Self::of_arithmetic(op, &origins?))
            }
        }
    }

    fn of_arithmetic(op: &Op, origins: &[Self]) -> Self {
        use Origin::{Mixed, Plain, Pointer};
        let fits = |ty: Type, space| ty.holds_address_in(space);
        match (op, origins) {
            _ if origins.iter().all(|&origin| origin == Plain) => Plain,
            (&Op::Move(ty), &[Pointer(space)])
            | (
                &Op::Integer(IntegerOp::Add, ty),
                &[Pointer(space), Plain] | &[Plain, Pointer(space)],
            )
            | (&Op::Integer(IntegerOp::Sub, ty), &[Pointer(space), Plain])
                if fits(ty, space) =>
            {
                Pointer(space)
            }
            (
                &Op::Convert(Conversion {
                    to,
                    from,
                    saturate: false,
                    ..
                }),
                &[Pointer(space)],
            ) if fits(to, space) && fits(from, space) => Pointer(space),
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
                && self.analysis.operand(*operand) == Origin::Pointer(space)
            {
                *operand = self.pointer(builder, *operand, space);
            }
        }
        let twin = instruction.results.first().and_then(|&result| {
            let Origin::Pointer(space) = self.analysis.operand(result.into()) else {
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
