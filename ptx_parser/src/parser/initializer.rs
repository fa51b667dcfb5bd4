//! The initial values of variables.

use super::{Parser, Result};
use crate::Span;
use crate::ast::{Constant, Field, FieldValue, Initializer, InitializerKind, SymbolAddress};
use crate::lexer::Token;

impl<'a> Parser<'a> {
    #[inline(always)]
    pub(super) fn initializer(&mut self) -> Result<Initializer<'a>> {
        let first = self.span;
        let kind = match self.token {
            Token::OpenBrace => self.nested(Self::aggregate)?,
            Token::Identifier => self.symbol_address(None)?,
            _ => match self.constant("an initial value")? {
                mask if self.token == Token::OpenParen => self.masked(mask, first)?,
                value => InitializerKind::Constant(value),
            },
        };
        let span = self.span_from(first);
        Ok(Initializer { kind, span })
    }

    fn aggregate(&mut self) -> Result<InitializerKind<'a>> {
        self.expect(Token::OpenBrace, "`{`")?;
        let kind = match self.token {
            Token::CloseBrace => InitializerKind::List(&[]),
            Token::Identifier if self.peek() == Token::Assign => {
                InitializerKind::Fields(self.list(Self::field)?)
            }
            _ => InitializerKind::List(self.elements()?),
        };
        self.expect(Token::CloseBrace, "`,` or `}`")?;
        Ok(kind)
    }

    /// Tables run to megabytes, so they are built in place, with room for all that comes before
    /// the next brace.
    fn elements(&mut self) -> Result<&'a [Initializer<'a>]> {
        let rest = &self.source.bytes[self.span.range().start..];
        let flat = rest.iter().take_while(|byte| !matches!(byte, b'{' | b'}'));
        let commas = flat.filter(|&&byte| byte == b',').count();
        let mut elements = bumpalo::collections::Vec::new_in(self.arena);
        // The commas may stand for no elements at all, so this may ask for too much.
        let _ = elements.try_reserve_exact(commas + 1);
        loop {
            elements.push(self.initializer()?);
            if !self.eat(Token::Comma) {
                return Ok(elements.into_bump_slice());
            }
        }
    }

    fn field(&mut self) -> Result<Field<'a>> {
        let name = self.name("a field's name")?;
        self.expect(Token::Assign, "`=`")?;
        let value = match self.token {
            Token::Identifier => FieldValue::Name(self.name("a value")?),
            _ => FieldValue::Constant(self.constant("a value")?),
        };
        Ok(Field { name, value })
    }

    /// What follows the mask in `0xFF00(…)`, which takes one byte of an address or of an integer.
    fn masked(&mut self, mask: Constant, first: Span) -> Result<InitializerKind<'a>> {
        let Some(byte) = (0..8).find(|byte| mask.integer() == Some(0xff << (8 * byte))) else {
            let message = "a mask must select one whole byte, as `0xFF00` does";
            return Err(self.error(self.span_from(first), message));
        };
        self.expect(Token::OpenParen, "`(`")?;
        let kind = if self.token == Token::Identifier {
            self.symbol_address(Some(byte))?
        } else {
            let bytes = self.integer("an address or an integer")?.to_le_bytes();
            InitializerKind::Constant(Constant::Unsigned(bytes[usize::from(byte)].into()))
        };
        self.expect(Token::CloseParen, "`)`")?;
        Ok(kind)
    }

    fn symbol_address(&mut self, byte: Option<u8>) -> Result<InitializerKind<'a>> {
        let mut symbol = self.name("a name")?;
        // `generic` is not reserved: only the parenthesis makes it the operator.
        let generic = symbol.text == "generic" && self.eat(Token::OpenParen);
        if generic {
            symbol = self.name("a variable's name")?;
            self.expect(Token::CloseParen, "`)`")?;
        }
        let address = SymbolAddress {
            symbol,
            generic,
            offset: self.offset()?,
            byte,
        };
        Ok(InitializerKind::Address(self.arena.alloc(address)))
    }
}
