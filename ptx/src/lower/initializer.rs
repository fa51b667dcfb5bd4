//! Turns an initializer into bytes, and the places among them that hold addresses.

use ptx_parser::{
    Span,
    ast::{self, InitializerKind},
};

use super::{
    ModuleLowering, constant,
    scope::{Binding, Object, Scopes, undeclared},
    variable::{extents, scalar_type},
};
use crate::{
    Error, Result,
    ir::{AddressInit, Definition, FunctionId, Initializer, Space, Symbol, Type},
};

impl ModuleLowering<'_> {
    pub(super) fn initializer(
        &self,
        variable: &ast::Variable,
        initializer: &ast::Initializer,
    ) -> Result<Definition> {
        let mut extents = extents(variable);
        extents.extend(variable.vector.map(u64::from));
        let mut filler = Filler {
            scopes: &self.scopes,
            ty: scalar_type(variable.ty).unwrap_or(Type::B64),
            contents: Initializer::default(),
        };
        match filler.fill(initializer, &extents, 0) {
            Ok(()) => Ok(Definition::Defined(filler.contents)),
            Err(Error::Unsupported(reason)) => Ok(Definition::Unsupported(reason)),
            Err(error) => Err(error),
        }
    }
}

struct Filler<'s, 'a> {
    scopes: &'s Scopes<'a>,
    ty: Type,
    contents: Initializer,
}

impl Filler<'_, '_> {
    /// Fills the part that starts at `offset` and has these extents.
    fn fill(&mut self, part: &ast::Initializer, extents: &[u64], offset: u64) -> Result<()> {
        match (part.kind, extents) {
            (InitializerKind::List(items), [extent, inner @ ..]) => {
                if items.len() as u64 > *extent {
                    let message = format!("expected at most {extent} elements");
                    return Err(Error::invalid(part.span, message));
                }
                let element = u64::from(self.ty.bytes());
                let stride = inner
                    .iter()
                    .rev()
                    .fold(element, |size, extent| size * extent);
                let mut items = items.iter().zip(0..);
                items.try_for_each(|(item, index)| self.fill(item, inner, offset + index * stride))
            }
            (InitializerKind::Constant(value), []) => {
                let bits = u128::from(constant::bits(value, self.ty, part.span)?);
                self.write(offset, bits);
                Ok(())
            }
            (InitializerKind::Address(address), []) => self.address(address, offset, part.span),
            (_, []) => Err(Error::invalid(
                part.span,
                "expected a constant or an address",
            )),
            (_, [..]) => Err(Error::invalid(part.span, "expected a list in braces")),
        }
    }

    fn address(&mut self, address: &ast::SymbolAddress, offset: u64, span: Span) -> Result<()> {
        let ast::Name { text, span: at } = address.symbol;
        let target = match self.scopes.find(text).ok_or_else(|| undeclared(text, at))? {
            Binding::Object(Object {
                symbol: Symbol::Variable(target),
                space: Space::Global | Space::Const,
                ..
            }) => *target,
            &Binding::Function(function) => return self.function(function, address, offset, span),
            Binding::Unsupported(kind) => {
                return Err(Error::unsupported(at, format!("{kind} are not supported")));
            }
            _ => {
                return Err(Error::invalid(
                    at,
                    "expected a `.global` or `.const` variable",
                ));
            }
        };
        let (first_byte, len) = match address.byte {
            Some(byte) => (byte, 1),
            None if self.ty.bits() == 64 => (0, 8),
            None => return Err(Error::unsupported(span, "an address needs 64 bits")),
        };
        self.write(offset, 0);
        // Global, constant and generic addresses are the same numbers, so `generic()` is a no-op.
        let addend = address.offset;
        match self.contents.addresses.last_mut() {
            // A packed structure spells an address as eight bytes in a row.
            Some(last)
                if (last.target, last.addend) == (target, addend)
                    && last.offset + u64::from(last.len) == offset
                    && last.first_byte + last.len == first_byte =>
            {
                last.len += len;
            }
            _ => self.contents.addresses.push(AddressInit {
                offset,
                target,
                addend,
                first_byte,
                len,
            }),
        }
        Ok(())
    }

    fn function(
        &mut self,
        target: FunctionId,
        address: &ast::SymbolAddress,
        offset: u64,
        span: Span,
    ) -> Result<()> {
        let (first_byte, len) = match (address.byte, self.ty.bytes()) {
            (Some(byte), _) => (byte, 1),
            (None, len @ (4 | 8)) => (0, len as u8),
            (None, _) => {
                return Err(Error::invalid(
                    span,
                    "a function's address needs 32 or 64 bits",
                ));
            }
        };
        if address.offset != 0 {
            return Err(Error::invalid(
                span,
                "a function's address cannot have an offset",
            ));
        }
        self.write(offset, 0);
        self.contents.functions.push(AddressInit {
            offset,
            target,
            addend: 0,
            first_byte,
            len,
        });
        Ok(())
    }

    /// Gives a value to the scalar at `offset`, which lies past all that came before.
    fn write(&mut self, offset: u64, bits: u128) {
        let bytes = &bits.to_le_bytes()[..self.ty.bytes() as usize];
        self.contents.bytes.append(offset, bytes);
    }
}
