//! From an operand as it is written to the values that it stands for.

use ptx_parser::{
    Span,
    ast::{self, OperandKind},
};

use super::resize;
use crate::{
    Error, Result,
    ir::{BitOp, FunctionId, IntegerOp, Op, Operand, Product, Register, Type},
    lower::{
        constant,
        decoder::Decoder,
        scope::{Binding, Object, Registers, undeclared},
        special,
    },
};

/// An operand that stands for one value, before its type is checked.
pub(super) enum Scalar {
    Register(Register),
    /// The value of a special register, of which old code reads only the low bits.
    Special(Register),
    Constant(ast::Constant),
    Address(Object, i64),
    Function(FunctionId),
    Sink,
}

impl Decoder<'_, '_, '_> {
    pub(super) fn elements(
        &mut self,
        operand: &ast::Operand,
        count: u8,
    ) -> Result<Vec<(Scalar, Span)>> {
        let span = operand.span;
        if self.count_of(operand) != count {
            return Err(Error::invalid(span, format!("expected {count} values")));
        }
        if let OperandKind::Vector(elements) = operand.kind {
            // ptxas lets the elements of a vector differ in kind.
            self.checks_kinds = false;
            return elements
                .iter()
                .map(|element| Ok((self.scalar(element)?, element.span)))
                .collect();
        }
        if let OperandKind::Name(name) = operand.kind
            && let Some(Binding::Registers(vector)) = self.function.resolve(name)
        {
            return Ok(vector
                .iter()
                .map(|register| (Scalar::Register(register), span))
                .collect());
        }
        if let (OperandKind::Name(name), 4) = (operand.kind, count) {
            let component = |selector| Ok((self.special(name, Some(selector), span)?, span));
            return ["x", "y", "z", "w"].into_iter().map(component).collect();
        }
        Ok(vec![(self.scalar(operand)?, span)])
    }

    pub(super) fn scalar(&mut self, operand: &ast::Operand) -> Result<Scalar> {
        let span = operand.span;
        match operand.kind {
            OperandKind::Name(name) => self.named(name, span),
            OperandKind::Constant(value) => Ok(Scalar::Constant(value)),
            OperandKind::Sink => Ok(Scalar::Sink),
            OperandKind::Component { name, selector } => self.component(name, selector, span),
            OperandKind::Offset { name, offset } => match self.named(name, span)? {
                Scalar::Address(object, _) => Ok(Scalar::Address(object, offset)),
                Scalar::Register(register) | Scalar::Special(register) => {
                    self.sum(register, offset, span)
                }
                _ => Err(Error::invalid(span, "expected a variable or a register")),
            },
            OperandKind::Element { array, index } => self.element(array, index, span),
            OperandKind::Vector([only]) => self.scalar(only),
            OperandKind::Not(predicate) => {
                let predicate = self.source(predicate, Type::Pred)?;
                Ok(self.apply(Op::Bits(BitOp::Not, Type::Pred), [predicate]))
            }
            _ => Err(Error::invalid(span, "expected a register or a constant")),
        }
    }

    pub(super) fn named(&mut self, name: &str, span: Span) -> Result<Scalar> {
        match self.function.resolve(name) {
            Some(Binding::Registers(Registers { first, count: 1 })) => Ok(Scalar::Register(first)),
            Some(Binding::Object(object)) => Ok(Scalar::Address(object, 0)),
            Some(Binding::Function(function)) => Ok(Scalar::Function(function)),
            Some(Binding::Unsupported(kind)) => {
                Err(self.unsupported(format!("{kind} are not supported")))
            }
            Some(_) => Err(Error::invalid(
                span,
                format!("`{name}` is not a single value"),
            )),
            None => self.special(name, None, span),
        }
    }

    fn component(&mut self, name: &str, selector: &str, span: Span) -> Result<Scalar> {
        let Some(binding) = self.function.resolve(name) else {
            return self.special(name, Some(selector), span);
        };
        let index = match selector {
            "x" | "r" => Some(0),
            "y" | "g" => Some(1),
            "z" | "b" => Some(2),
            "w" | "a" => Some(3),
            _ => None,
        };
        let register = match binding {
            Binding::Registers(vector) => index.and_then(|index| vector.iter().nth(index)),
            _ => None,
        };
        let missing = || Error::invalid(span, format!("`{name}` has no `.{selector}`"));
        register.map(Scalar::Register).ok_or_else(missing)
    }

    fn special(&mut self, name: &str, selector: Option<&str>, span: Span) -> Result<Scalar> {
        match special::read(&mut self.function.builder(), name, selector) {
            Some(register) => Ok(Scalar::Special(register)),
            None if special::is_unsupported(name) => {
                Err(self.unsupported(format!("`{name}` is not supported")))
            }
            None => Err(undeclared(name, span)),
        }
    }

    /// `register+offset`, as in an array's index.
    fn sum(&mut self, register: Register, offset: i64, span: Span) -> Result<Scalar> {
        let ty = self.type_of(register);
        let offset = Operand::Immediate(constant::bits(ast::Constant::Signed(offset), ty, span)?);
        Ok(self.apply(Op::Integer(IntegerOp::Add, ty), [register.into(), offset]))
    }

    fn element(&mut self, array: &str, index: &ast::Operand, span: Span) -> Result<Scalar> {
        let Scalar::Address(object, _) = self.named(array, span)? else {
            return Err(Error::invalid(span, format!("`{array}` is not an array")));
        };
        let size = u64::from(object.element_size);
        match self.scalar(index)? {
            Scalar::Constant(index) => {
                let offset = constant::bits(index, Type::S64, span)?.wrapping_mul(size);
                Ok(Scalar::Address(object, offset.cast_signed()))
            }
            Scalar::Register(index) | Scalar::Special(index) => {
                let widen = resize(Type::S64, self.type_of(index));
                let mut builder = self.function.builder();
                let index = builder.value(widen, [index.into()]);
                let scale = Op::Integer(IntegerOp::Mul(Product::Lo), Type::S64);
                let offset = builder.value(scale, [index, Operand::Immediate(size)]);
                let base = Operand::Address(object.symbol, 0);
                Ok(self.apply(Op::Integer(IntegerOp::Add, Type::S64), [base, offset]))
            }
            _ => Err(Error::invalid(
                index.span,
                "expected a register or a constant",
            )),
        }
    }

    fn apply<const N: usize>(&mut self, op: Op, operands: [Operand; N]) -> Scalar {
        Scalar::Register(self.function.builder().values(op, operands)[0])
    }
}
