//! An instruction's modifiers, which may stand in any order and are taken one by one.

use std::str::FromStr;

use ptx_parser::{Span, ast};

use crate::{Error, Result, ir::Type};

pub(super) struct Modifiers<'a> {
    words: &'a [&'a str],
    /// A bit for each word.
    taken: u64,
    span: Span,
}

/// An instruction's type: a scalar, or a pair such as `.f16x2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub ty: Type,
    pub paired: bool,
}

impl Shape {
    /// The type of the register that holds it.
    pub fn whole(self) -> Type {
        match (self.paired, self.ty.bits()) {
            (false, _) => self.ty,
            (true, 16) => Type::B32,
            (true, _) => Type::B64,
        }
    }
}

impl<'a> Modifiers<'a> {
    pub fn new(instruction: &ast::Instruction<'a>) -> Result<Self> {
        if instruction.modifiers.len() > u64::BITS as usize {
            return Err(Error::invalid(instruction.span, "too many modifiers"));
        }
        // ptxas lets this one be repeated.
        let saturations = instruction
            .modifiers
            .iter()
            .enumerate()
            .filter(|(_, word)| **word == "sat");
        Ok(Self {
            words: instruction.modifiers,
            taken: saturations.skip(1).map(|(index, _)| 1 << index).sum(),
            span: instruction.span,
        })
    }

    fn indexed(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let taken = self.taken;
        let words = self.words.iter().copied().enumerate();
        words.filter(move |(index, _)| taken >> index & 1 == 0)
    }

    pub fn unused(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.indexed().map(|(_, word)| word)
    }

    /// Takes the first word that `recognise` accepts.
    pub fn take_with<T>(&mut self, recognise: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, value) = self
            .indexed()
            .find_map(|(index, word)| Some((index, recognise(word)?)))?;
        self.taken |= 1 << index;
        Some(value)
    }

    pub fn take<T: FromStr>(&mut self) -> Option<T> {
        self.take_with(|word| word.parse().ok())
    }

    /// Takes the first word that names one of `allowed`.
    pub fn take_among<T: FromStr + PartialEq>(&mut self, allowed: &[T]) -> Option<T> {
        self.take_with(|word| word.parse().ok().filter(|value| allowed.contains(value)))
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.any_flag(&[name])
    }

    pub fn require_flag(&mut self, name: &str) -> Result<()> {
        let found = self.flag(name).then_some(());
        found.ok_or_else(|| self.missing(&format!("`.{name}`")))
    }

    /// Takes one of `names`.
    pub fn any_flag(&mut self, names: &[&str]) -> bool {
        self.take_with(|word| names.contains(&word).then_some(()))
            .is_some()
    }

    /// The error for a modifier that must be there. `what` names its kind, with an article.
    pub fn missing(&self, what: &str) -> Error {
        Error::invalid(self.span, format!("this instruction needs {what}"))
    }

    pub fn require<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.take().ok_or_else(|| self.missing(what))
    }

    pub fn ty(&mut self, allowed: &[Type]) -> Result<Type> {
        self.take_among(allowed)
            .ok_or_else(|| self.missing("a type"))
    }

    /// Takes one of the `scalars`, or a pair of one of the `paired`.
    pub fn shape(&mut self, scalars: &[Type], paired: &[Type]) -> Result<Shape> {
        let shape = self.take_with(|word| {
            let (word, allowed, paired) = match word.strip_suffix("x2") {
                Some(lane) => (lane, paired, true),
                None => (word, scalars, false),
            };
            let ty = word.parse().ok().filter(|ty| allowed.contains(ty))?;
            Some(Shape { ty, paired })
        });
        shape.ok_or_else(|| self.missing("a type"))
    }

    /// Whether the instruction works on floating-point values, where one opcode serves both kinds.
    pub fn has_float_type(&self) -> bool {
        self.unused().any(|word| {
            let lane = word.strip_suffix("x2").unwrap_or(word);
            lane.parse().is_ok_and(Type::is_float)
        })
    }
}
