//! Reads and writes operands, checked against the types that their instruction expects.

mod resolve;

use ptx_parser::{
    Span,
    ast::{self, OperandKind},
};

use self::resolve::Scalar;
use super::{
    constant,
    decoder::Decoder,
    scope::{Binding, Object},
    special,
};
use crate::{
    Error, Result,
    ir::{Conversion, Op, Operand, Operands, Register, Space, Type},
};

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
}

pub(super) fn is_literal(operand: &ast::Operand) -> bool {
    matches!(operand.kind, OperandKind::Constant(_))
}

/// An operand that must be an integer constant.
pub(super) fn literal(operand: &ast::Operand) -> Result<u64> {
    let value = match operand.kind {
        OperandKind::Constant(value) => value.integer(),
        _ => None,
    };
    value.ok_or_else(|| Error::invalid(operand.span, "expected an integer constant"))
}

/// An operand that must be a name.
pub(super) fn name<'a>(operand: &ast::Operand<'a>) -> Result<&'a str> {
    match operand.kind {
        OperandKind::Name(name) => Ok(name),
        _ => Err(Error::invalid(operand.span, "expected a name")),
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
