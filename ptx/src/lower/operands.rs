//! Resolves operands and checks them against the types that their instruction expects.

use ptx_parser::{
    Span,
    ast::{self, OperandKind},
};

use super::{
    constant,
    decoder::Decoder,
    scope::{Binding, Object, Registers, undeclared},
    special,
};
use crate::{
    Error, Result,
    ir::{
        BitOp, Conversion, FunctionId, IntegerOp, Op, Operand, Operands, Product, Register, Space,
        Type,
    },
};

/// An operand that stands for one value, before its type is checked.
enum Scalar {
    Register(Register),
    /// The value of a special register, of which old code reads only the low bits.
    Special(Register),
    Constant(ast::Constant),
    Address(Object, i64),
    Function(FunctionId),
    Sink,
}

/// Whether a register may be wider than the instruction's type, as in `ld`, `st` and `cvt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    Exact,
    AtLeast,
}

/// Where a result goes. It is computed into `register`, and [`Decoder::commit`] takes it from there.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub register: Register,
    wider: Option<Register>,
}

impl Decoder<'_, '_, '_> {
    pub fn source(&mut self, operand: &ast::Operand, ty: Type) -> Result<Operand> {
        let scalar = self.scalar(operand)?;
        self.read(scalar, ty, Width::Exact, operand.span)
    }

    /// Reads a vector of `count` values, or a scalar if that is 1.
    pub fn vector_source(
        &mut self,
        operand: &ast::Operand,
        ty: Type,
        count: u8,
        width: Width,
    ) -> Result<Operands> {
        let elements = self.elements(operand, count)?.into_iter();
        elements
            .map(
                |(scalar, span)| match (&scalar, Type::with_bits(ty.bits())) {
                    // Among untyped registers, an integer gives the bits of a number.
                    (Scalar::Constant(value), Some(bits))
                        if count > 1 && value.integer().is_some() =>
                    {
                        self.read(scalar, bits, width, span)
                    }
                    _ => self.read(scalar, ty, width, span),
                },
            )
            .collect()
    }

    pub fn destination(&mut self, operand: &ast::Operand, ty: Type) -> Result<Register> {
        let scalar = self.scalar(operand)?;
        Ok(self.write(scalar, ty, Width::Exact, operand.span)?.register)
    }

    pub fn vector_destination(
        &mut self,
        operand: &ast::Operand,
        ty: Type,
        count: u8,
        width: Width,
    ) -> Result<Vec<Destination>> {
        let elements = self.elements(operand, count)?.into_iter();
        elements
            .map(|(scalar, span)| self.write(scalar, ty, width, span))
            .collect()
    }

    /// `d` or `d|p`. Without `p`, the second register is a new one.
    pub fn destination_pair(&mut self, operand: &ast::Operand, ty: Type) -> Result<[Register; 2]> {
        Ok(match operand.kind {
            OperandKind::Pair(first, second) => [
                self.destination(first, ty)?,
                self.destination(second, Type::Pred)?,
            ],
            _ => [self.destination(operand, ty)?, self.temporary(Type::Pred)],
        })
    }

    /// Extends results into the wider registers that were named for them.
    pub fn commit(&mut self, destinations: &[Destination]) {
        for &Destination { register, wider } in destinations {
            if let Some(wider) = wider {
                let (to, from) = (self.type_of(wider), self.type_of(register));
                self.function
                    .builder()
                    .push(resize(to, from), [wider], [register.into()]);
            }
        }
    }

    /// `[base+offset]` or `array[index]`, as a pointer into `space`.
    pub fn address(&mut self, operand: &ast::Operand, space: Space) -> Result<Operand> {
        let (span, pointer) = (operand.span, Type::Pointer(space));
        match operand.kind {
            OperandKind::Address {
                base: None, offset, ..
            } => {
                constant::bits(ast::Constant::Signed(offset), pointer, span).map(Operand::Immediate)
            }
            OperandKind::Address {
                base: Some(name),
                offset,
                ..
            } => {
                let base = self.named(name, span)?;
                Ok(match self.read(base, pointer, Width::Exact, span)? {
                    Operand::Register(base) if offset != 0 => Operand::Displaced(base, offset),
                    Operand::Address(symbol, _) => Operand::Address(symbol, offset),
                    base => base,
                })
            }
            OperandKind::Element { .. } => self.source(operand, pointer),
            _ => Err(Error::invalid(span, "expected an address in brackets")),
        }
    }

    /// The space of the variable that an operand names, if it names one.
    pub fn space_of(&self, operand: &ast::Operand) -> Option<Space> {
        Some(self.object(operand)?.space)
    }

    pub fn object(&self, operand: &ast::Operand) -> Option<Object> {
        let name = match operand.kind {
            OperandKind::Name(name) | OperandKind::Offset { name, .. } => name,
            OperandKind::Address { base, .. } => base?,
            OperandKind::Element { array, .. } => array,
            _ => return None,
        };
        match self.function.module.scopes.find(name)? {
            Binding::Object(object) => Some(*object),
            _ => None,
        }
    }

    /// How many values an operand stands for.
    pub fn count_of(&mut self, operand: &ast::Operand) -> u8 {
        match operand.kind {
            OperandKind::Vector(elements) => elements.len().try_into().unwrap_or(u8::MAX),
            OperandKind::Name(name) => match self.function.resolve(name) {
                Some(Binding::Registers(registers)) => registers.count,
                None if special::is_vector(name) => 4,
                _ => 1,
            },
            _ => 1,
        }
    }

    /// The type of a register operand, or of each element of a vector register.
    pub fn register_type(&mut self, operand: &ast::Operand) -> Option<Type> {
        let (OperandKind::Name(name) | OperandKind::Component { name, .. }) = operand.kind else {
            return None;
        };
        match self.function.resolve(name)? {
            Binding::Registers(registers) => Some(self.type_of(registers.first)),
            _ => None,
        }
    }

    pub fn temporary(&mut self, ty: Type) -> Register {
        self.function.body.registers.add(ty)
    }

    fn type_of(&self, register: Register) -> Type {
        self.function.body.registers[register]
    }

    fn read(&mut self, scalar: Scalar, ty: Type, width: Width, span: Span) -> Result<Operand> {
        match scalar {
            Scalar::Register(register) => match self.fit(register, ty, width, span)? {
                None => Ok(register.into()),
                Some(wider) => Ok(self
                    .function
                    .builder()
                    .value(resize(ty, wider), [register.into()])),
            },
            Scalar::Special(register) => {
                let width = if ty == Type::Pred {
                    width
                } else {
                    Width::AtLeast
                };
                self.read(Scalar::Register(register), ty, width, span)
            }
            Scalar::Constant(value) => constant::bits(value, ty, span).map(Operand::Immediate),
            Scalar::Address(Object { symbol, space, .. }, offset) => {
                if is_short_address(ty, space) {
                    return Err(self.unsupported(SHORT_ADDRESSES));
                }
                if !ty.holds_address_in(space) {
                    let message = format!("an address in `.{space}` cannot stand here");
                    return Err(Error::invalid(span, message));
                }
                Ok(Operand::Address(symbol, offset))
            }
            Scalar::Function(function) => match Type::with_bits(ty.bits()) {
                Some(bits @ (Type::B32 | Type::B64)) if !ty.is_float() => {
                    let address = Op::FunctionAddress(function, bits);
                    Ok(self.function.builder().value(address, []))
                }
                _ => Err(Error::invalid(
                    span,
                    "a function's address cannot stand here",
                )),
            },
            Scalar::Sink => Err(Error::invalid(span, "`_` cannot be read")),
        }
    }

    fn write(&mut self, scalar: Scalar, ty: Type, width: Width, span: Span) -> Result<Destination> {
        let (register, wider) = match scalar {
            Scalar::Register(named) => match self.fit(named, ty, width, span)? {
                None => (named, None),
                Some(_) => (self.temporary(ty), Some(named)),
            },
            Scalar::Sink => (self.temporary(ty), None),
            _ => return Err(Error::invalid(span, "expected a register")),
        };
        Ok(Destination { register, wider })
    }

    /// Checks a register against `ty`, and gives its type if that is wider.
    fn fit(&self, register: Register, ty: Type, width: Width, span: Span) -> Result<Option<Type>> {
        let held = self.type_of(register);
        let agrees = !self.checks_kinds || kinds_agree(held, ty);
        if agrees && held.serves_as(ty) {
            Ok(None)
        } else if agrees && width == Width::AtLeast && held.bits() > ty.bits() {
            Ok(Some(held))
        } else if matches!(ty, Type::Pointer(space) if is_short_address(held, space)) {
            Err(self.unsupported(SHORT_ADDRESSES))
        } else {
            let wanted = match ty {
                Type::Pointer(_) => "an address".to_owned(),
                _ => format!("`.{ty}`"),
            };
            let message = format!("expected {wanted}, found a `.{held}` register");
            Err(Error::invalid(span, message))
        }
    }

    fn elements(&mut self, operand: &ast::Operand, count: u8) -> Result<Vec<(Scalar, Span)>> {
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

    fn scalar(&mut self, operand: &ast::Operand) -> Result<Scalar> {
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

    fn named(&mut self, name: &str, span: Span) -> Result<Scalar> {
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

/// Integers and floating-point numbers do not stand for each other. Untyped bits go with both.
fn kinds_agree(held: Type, wanted: Type) -> bool {
    use Type::{B8, B16, B32, B64, B128, Pointer};
    let untyped = |ty| matches!(ty, B8 | B16 | B32 | B64 | B128 | Pointer(_));
    let float = held.is_float() || wanted.is_float();
    untyped(held) || untyped(wanted) || !float || held == wanted
}

const SHORT_ADDRESSES: &str = "32-bit addresses in `.const` and `.param` are not supported";

/// These spaces are small on NVIDIA's GPUs, and part of global memory on AMD's.
fn is_short_address(ty: Type, space: Space) -> bool {
    use Type::{B16, B32, S16, S32, U16, U32};
    matches!(ty, B16 | U16 | S16 | B32 | U32 | S32)
        && matches!(space, Space::Const | Space::KernelParam)
}

/// Truncates or extends bits. Only a signed integer's sign is extended.
fn resize(to: Type, from: Type) -> Op {
    let integer = |ty: Type| match ty.is_float() {
        true => Type::with_bits(ty.bits()).unwrap_or(ty),
        false => ty,
    };
    Op::Convert(Conversion::resize(integer(to), integer(from)))
}
