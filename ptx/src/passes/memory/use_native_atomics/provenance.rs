//! Which argument or variable an address stems from.
//!
//! As in C, a pointer plus an index is taken to stay in its allocation. A number that could be the
//! distance to another, such as a difference of pointers or an unscaled 64-bit argument, is no index.

use crate::{
    analysis::facts::{Fact, Facts, join},
    ir::{
        ArgumentPointer, BitOp, Body, Instruction, IntegerOp, Kernel, Op, Operand, SharedArena,
        Space, Symbol, Variable,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Index,
    /// The address of these bytes among the arguments.
    Place(ArgumentPointer),
    /// What those bytes hold, plus indices.
    Argument(ArgumentPointer),
    /// A variable that the driver keeps in the device's memory, plus indices.
    OwnVariable,
    Unknown,
}

impl Fact for Source {
    const FOREIGN: Self = Self::Unknown;

    fn join(self, _: Self) -> Self {
        Self::Unknown
    }
}

pub struct Provenance<'m> {
    variables: &'m SharedArena<Variable>,
    facts: Facts<Source>,
}

impl<'m> Provenance<'m> {
    pub fn new(body: &Body, kernel: Option<&Kernel>, variables: &'m SharedArena<Variable>) -> Self {
        let holds_pointer = |place: ArgumentPointer| {
            let param = kernel.and_then(|kernel| kernel.params.get(place.param as usize));
            param.is_some_and(|param| u64::from(place.offset) + 8 <= param.size.into())
        };
        let literal = |operand| literal(operand, variables);
        let facts = Facts::solve(body, literal, |it, x| result(it, x, holds_pointer));
        Self { variables, facts }
    }

    pub fn of(&self, address: Operand) -> Source {
        match address.register() {
            Some(register) => self.facts.of(register).unwrap_or(Source::Unknown),
            None => literal(address, self.variables),
        }
    }
}

fn literal(operand: Operand, variables: &SharedArena<Variable>) -> Source {
    match operand {
        Operand::Immediate(_) => Source::Index,
        Operand::Address(Symbol::KernelParam(param), offset) => {
            displace(ArgumentPointer { param, offset: 0 }, offset)
                .map_or(Source::Unknown, Source::Place)
        }
        Operand::Address(Symbol::Variable(id), _)
            if (variables.get(id)).is_some_and(|it| it.space == Space::Global && !it.managed) =>
        {
            Source::OwnVariable
        }
        _ => Source::Unknown,
    }
}

fn displace(place: ArgumentPointer, by: i64) -> Option<ArgumentPointer> {
    let offset = place.offset.checked_add_signed(by.try_into().ok()?)?;
    Some(ArgumentPointer { offset, ..place })
}

fn result(
    instruction: &Instruction,
    x: &[Option<Source>],
    holds_pointer: impl Fn(ArgumentPointer) -> bool,
) -> Option<Source> {
    use Source::{Argument, Index, OwnVariable, Place, Unknown};
    let results = instruction.op.signature().results;
    if results.iter().all(|ty| ty.bits() < 64) {
        return Some(Index);
    }
    Some(match instruction.op {
        Op::Integer(IntegerOp::Mul(_), _) | Op::Bits(BitOp::Shl, _) => Index,
        Op::Select(_) => return join(x[0], x[1]),
        Op::Move(_) => x[0]?,
        Op::CastPointer {
            from: Space::Generic | Space::Global,
            to: Space::Generic | Space::Global,
        } => x[0]?,
        Op::Load(access) if (access.space, access.bytes()) == (Space::KernelParam, 8) => {
            let displacement = match instruction.operands[0] {
                Operand::Displaced(_, by) => by,
                _ => 0,
            };
            let place = match x[0]? {
                Place(place) => displace(place, displacement),
                _ => None,
            };
            place
                .filter(|&it| holds_pointer(it))
                .map_or(Unknown, Argument)
        }
        Op::Integer(IntegerOp::Add, _) | Op::OffsetPointer(_) => match (x[0]?, x[1]?) {
            (base @ (Argument(_) | OwnVariable | Index), Index)
            | (Index, base @ (Argument(_) | OwnVariable)) => base,
            _ => Unknown,
        },
        Op::Integer(IntegerOp::Sub, _) => match (x[0]?, x[1]?) {
            (base @ (Argument(_) | OwnVariable | Index), Index) => base,
            _ => Unknown,
        },
        // A pointer in two halves is no index.
        Op::Pack(..) | Op::CastPointer { .. } => Unknown,
        _ if !instruction.op.is_pure() => Unknown,
        _ if x.contains(&None) => return None,
        _ if x.iter().all(|&source| source == Some(Index)) => Index,
        _ => Unknown,
    })
}
