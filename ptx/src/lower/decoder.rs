//! What an instruction family works with: one instruction's modifiers and operands, and the block
//! that receives its meaning.

use ptx_parser::ast;
use smallvec::SmallVec;

use super::{
    body::BodyLowering,
    instructions,
    modifiers::{Modifiers, Shape},
    vocabulary,
};
use crate::{
    Error, Result,
    ir::{Builder, Op, Operand, Operands, Register, Results, Signature, Type},
};

/// Lowers one instruction, without its guard.
pub(super) fn decode<'a>(
    function: &mut BodyLowering<'_, 'a>,
    instruction: &ast::Instruction<'a>,
) -> Result<()> {
    let is_settled = vocabulary::is_settled(instruction.opcode);
    let mut decoder = Decoder {
        modifiers: Modifiers::new(instruction)?,
        function,
        operands: instruction.operands,
        flush: None,
        checks_kinds: is_settled,
    };
    let handler = instructions::handler(instruction.opcode);
    let outcome = handler.map(|handler| handler(&mut decoder));
    let unused: SmallVec<[&str; 4]> = decoder.modifiers.unused().collect();

    let settled = is_settled && !function.module.newer_than_manual;
    let unknown = match outcome {
        Some(Err(Error::Unsupported(reason))) => {
            function.refuse(&reason.message);
            return Ok(());
        }
        // With every modifier understood, the family's verdict stands.
        Some(outcome) if unused.is_empty() => return outcome,
        Some(outcome) if settled && unused.iter().all(|word| vocabulary::is_modifier(word)) => {
            outcome?;
            Some(format!(
                "`.{}` does not go with the rest of this instruction",
                unused[0]
            ))
        }
        Some(_) => unused
            .iter()
            .find(|modifier| !vocabulary::is_modifier(modifier))
            .map(|modifier| {
                format!(
                    "`.{modifier}` is not a modifier of `{}`",
                    instruction.opcode
                )
            }),
        None if vocabulary::is_opcode(instruction.opcode) => None,
        None => Some(format!("`{}` is not an instruction", instruction.opcode)),
    };
    if let Some(message) = unknown.filter(|_| !function.module.newer_than_manual) {
        return Err(Error::invalid(instruction.span, message));
    }
    let name = [&[instruction.opcode], instruction.modifiers]
        .concat()
        .join(".");
    function.refuse(&format!("`{name}` is not supported"));
    Ok(())
}

/// A family takes each modifier that it honours. One that is left over refuses the instruction, so
/// none is ever ignored by accident.
pub(super) struct Decoder<'f, 'm, 'a> {
    pub function: &'f mut BodyLowering<'m, 'a>,
    pub modifiers: Modifiers<'a>,
    pub operands: &'a [ast::Operand<'a>],
    /// Set by [`Self::take_ftz`].
    flush: Option<Type>,
    /// Whether registers must be of the right kind, and not only of the right width.
    pub checks_kinds: bool,
}

impl<'a> Decoder<'_, '_, 'a> {
    pub fn builder(&mut self) -> Builder<'_> {
        Builder {
            flush: self.flush,
            ..self.function.builder()
        }
    }

    pub fn invalid(&self, message: impl Into<String>) -> Error {
        Error::invalid(self.function.span, message)
    }

    pub fn unsupported(&self, message: impl Into<String>) -> Error {
        Error::unsupported(self.function.span, message)
    }

    /// Takes `.ftz` if `ty` can have it, and applies it to all that is built from now on.
    pub fn take_ftz(&mut self, ty: Type) -> bool {
        let ftz = matches!(ty, Type::F16 | Type::F32) && self.modifiers.flag("ftz");
        self.flush = ftz.then_some(ty);
        ftz
    }

    /// The operands, which must number `N`.
    pub fn exactly<const N: usize>(&self) -> Result<&'a [ast::Operand<'a>; N]> {
        self.operands.try_into().map_err(|_| self.wrong_count(N))
    }

    fn wrong_count(&self, expected: usize) -> Error {
        let found = self.operands.len();
        let plural = if expected == 1 { "" } else { "s" };
        self.invalid(format!(
            "expected {expected} operand{plural}, found {found}"
        ))
    }

    /// Reads `operands` as `types`.
    pub fn sources(&mut self, operands: &[ast::Operand], types: &[Type]) -> Result<Operands> {
        if operands.len() != types.len() {
            return Err(self.wrong_count(self.operands.len() - operands.len() + types.len()));
        }
        let pairs = operands.iter().zip(types);
        pairs
            .map(|(operand, &ty)| self.source(operand, ty))
            .collect()
    }

    /// The destination and the sources of an instruction written `d, a, b, …`.
    pub fn destination_and_sources(
        &mut self,
        result: Type,
        sources: &[Type],
    ) -> Result<(Register, Operands)> {
        let split = self.operands.split_first();
        let (destination, rest) = split.ok_or_else(|| self.wrong_count(sources.len() + 1))?;
        let sources = self.sources(rest, sources)?;
        Ok((self.destination(destination, result)?, sources))
    }

    /// Lowers an instruction that is one `op`, with its operands in the signature's order.
    pub fn plain(&mut self, op: Op) -> Result<()> {
        let Signature { results, operands } = op.signature();
        let (result, sources) = match results.first() {
            Some(&ty) => {
                let (result, sources) = self.destination_and_sources(ty, &operands)?;
                (Some(result), sources)
            }
            None => (None, self.sources(self.operands, &operands)?),
        };
        self.builder().push(op, result, sources);
        Ok(())
    }

    /// Lowers an instruction written `d, a, b, …`, where `compute` gives `d`.
    pub fn computed(
        &mut self,
        result: Type,
        sources: &[Type],
        compute: impl FnOnce(&mut Builder, &[Operand]) -> Operand,
    ) -> Result<()> {
        let (destination, sources) = self.destination_and_sources(result, sources)?;
        let mut builder = self.builder();
        let before = builder.instructions.len();
        let value = compute(&mut builder, &sources);
        match builder.instructions[before..].last_mut() {
            // The value is new and has no other use, so it can be computed in its place.
            Some(last) if last.results.len() == 1 && value == last.results[0].into() => {
                last.results[0] = destination;
            }
            _ => builder.push(Op::Move(result), [destination], [value]),
        }
        Ok(())
    }

    /// As [`Self::computed`], for `arity` sources and a result of one shape, lane by lane.
    pub fn lanewise(
        &mut self,
        shape: Shape,
        arity: usize,
        compute: impl Fn(&mut Builder, &[Operand]) -> Operand,
    ) -> Result<()> {
        let whole = shape.whole();
        let types: SmallVec<[Type; 4]> = std::iter::repeat_n(whole, arity).collect();
        self.computed(whole, &types, |builder, sources| {
            let lanes = shape.split(builder, sources);
            let results = lanes.iter().map(|lane| compute(builder, lane)).collect();
            shape.join(builder, results)
        })
    }
}

impl Shape {
    /// For each lane, that lane of all the sources.
    pub fn split(self, builder: &mut Builder, sources: &[Operand]) -> SmallVec<[Operands; 2]> {
        if !self.paired {
            return smallvec::smallvec![Operands::from_slice(sources)];
        }
        let unpack = |&source| builder.values(Op::Unpack(self.whole(), 2), [source]);
        let halves: SmallVec<[Results; 3]> = sources.iter().map(unpack).collect();
        let lane = |lane| {
            halves
                .iter()
                .map(|halves| Operand::from(halves[lane]))
                .collect()
        };
        (0..2usize).map(lane).collect()
    }

    pub fn join(self, builder: &mut Builder, lanes: Operands) -> Operand {
        match lanes[..] {
            [only] => only,
            _ => builder.value(Op::Pack(self.whole(), 2), lanes),
        }
    }
}
