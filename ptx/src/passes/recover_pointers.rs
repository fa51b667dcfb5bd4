//! Keeps addresses as pointers where their origin is known.
//!
//! PTX computes addresses as integers, which hides them from LLVM: a local array could not be
//! promoted to registers, nor a generic access be given its state space. So each register that
//! always holds an address in one space gets a twin of pointer type, computed beside it, and
//! accesses go through the twin. The integer stays as it was, for any other use.

use rustc_hash::FxHashMap;

use crate::{
    Result,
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
    /// Nothing has been seen to reach it yet.
    Unseen,
    /// A number that stems from no known address.
    Plain,
    /// A known address plus plain numbers.
    Pointer(Space),
    /// Anything else that stems from an address. `p + (q - p)` must not pass for a pointer into `p`.
    Mixed,
}

impl Origin {
    /// The origin of a register that is given both.
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unseen, origin) | (origin, Self::Unseen) => origin,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }
}

struct Analysis<'m> {
    variables: &'m SharedArena<Variable>,
    origins: Vec<Origin>,
}

impl<'m> Analysis<'m> {
    fn new(body: &Body, variables: &'m SharedArena<Variable>) -> Self {
        let mut origins = vec![Origin::Plain; body.registers.len()];
        let mut readers = vec![Vec::new(); body.registers.len()];
        let mut pending: Vec<_> = body.instructions().collect();
        for &instruction in &pending {
            for result in &instruction.results {
                origins[result.index()] = Origin::Unseen;
            }
            for register in instruction.registers_read() {
                readers[register.index()].push(instruction);
            }
        }

        let mut analysis = Self { variables, origins };
        pending.reverse();
        // An origin changes twice at most, which bounds the work.
        while let Some(instruction) = pending.pop() {
            let computed = analysis.result(instruction);
            for result in &instruction.results {
                let origin = &mut analysis.origins[result.index()];
                if *origin != origin.join(computed) {
                    *origin = origin.join(computed);
                    pending.extend(&readers[result.index()]);
                }
            }
        }
        analysis
    }

    fn operand(&self, operand: Operand) -> Origin {
        match operand {
            Operand::Register(register) | Operand::Displaced(register, _) => self
                .origins
                .get(register.index())
                .copied()
                .unwrap_or(Origin::Plain),
            Operand::Immediate(_) => Origin::Plain,
            Operand::Address(Symbol::Local(_), _) => Origin::Pointer(Space::Local),
            Operand::Address(Symbol::KernelParam(_), _) => Origin::Pointer(Space::KernelParam),
            Operand::Address(Symbol::Variable(id), _) => {
                let variable = self.variables.get(id);
                variable.map_or(Origin::Mixed, |variable| Origin::Pointer(variable.space))
            }
        }
    }

    fn result(&self, instruction: &Instruction) -> Origin {
        use Origin::{Mixed, Plain, Pointer, Unseen};
        let origins: smallvec::SmallVec<[_; 4]> = instruction
            .operands
            .iter()
            .map(|&operand| self.operand(operand))
            .collect();
        let fits = |ty: Type, space| ty.holds_address_in(space);
        match (&instruction.op, &origins[..]) {
            (&Op::CastPointer { to, .. }, _) => Pointer(to),
            (Op::Compare(..), _) => Plain,
            (op, _) if !op.is_pure() => Plain,
            (Op::Select(_), &[first, second, _]) => first.join(second),
            _ if origins.contains(&Unseen) => Unseen,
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
