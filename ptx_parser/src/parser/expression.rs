//! Numbers and constant expressions, folded as they are read.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::{Parser, Result};
use crate::Span;
use crate::ast::Constant;
use crate::constant::{self, Binary, ConstantError, Unary};
use crate::lexer::Token;

impl Parser<'_> {
    /// One integer literal, for the places where the grammar allows no expression.
    pub(super) fn literal<T: TryFrom<u64>>(&mut self, expected: &str) -> Result<T> {
        if !matches!(self.token, Token::Integer | Token::WarpSize) {
            return Err(self.unexpected(expected));
        }
        let span = self.span;
        let value = self.number(expected)?;
        let value = self.evaluated(span, constant::integer(value))?;
        T::try_from(value).map_err(|_| self.error(span, "this number is too large here"))
    }

    /// The bits of an integer expression.
    pub(super) fn integer(&mut self, expected: &str) -> Result<u64> {
        let first = self.span;
        let value = self.constant(expected)?;
        self.evaluated(first, constant::integer(value))
    }

    /// `+ expression` after a name, or 0.
    pub(super) fn offset(&mut self) -> Result<i64> {
        match self.eat(Token::Plus) {
            true => self.integer("an offset").map(u64::cast_signed),
            false => Ok(0),
        }
    }

    /// An expression. `expected` names it in the error for one that does not even start.
    #[inline(always)]
    pub(super) fn constant(&mut self, expected: &str) -> Result<Constant> {
        let first = self.span;
        let value = match self.token {
            Token::Integer => self.number(expected)?,
            _ => self.unary(expected)?,
        };
        match self.token {
            // Tables are long lists of plain numbers.
            Token::Comma => Ok(value),
            _ => self.conditional(value, first),
        }
    }

    /// The rest of an expression, whose first operand began at `first`.
    fn conditional(&mut self, operand: Constant, first: Span) -> Result<Constant> {
        let condition = self.binary(operand, first, 0)?;
        if !self.eat(Token::Question) {
            return Ok(condition);
        }
        let yes = self.subexpression()?;
        self.expect(Token::Colon, "`:`")?;
        let no = self.subexpression()?;
        self.evaluated(first, constant::select(condition, yes, no))
    }

    fn subexpression(&mut self) -> Result<Constant> {
        self.nested(|p| p.constant("a constant"))
    }

    /// Takes the operators that bind tighter than `floor`.
    fn binary(&mut self, mut left: Constant, first: Span, floor: u8) -> Result<Constant> {
        while let Some((operator, precedence)) = binary_operator(self.token)
            && precedence > floor
        {
            self.advance();
            let (start, operand) = (self.span, self.unary("a constant")?);
            let right = self.nested(|p| p.binary(operand, start, precedence))?;
            left = self.evaluated(first, operator.apply(left, right))?;
        }
        Ok(left)
    }

    fn unary(&mut self, expected: &str) -> Result<Constant> {
        let first = self.span;
        let operator = match self.token {
            Token::Plus => Unary::Plus,
            Token::Minus => Unary::Minus,
            Token::Bang => Unary::Not,
            Token::Tilde => Unary::Complement,
            Token::OpenParen if self.peek() == Token::Dotted => self.cast()?,
            Token::OpenParen => return self.parenthesized(),
            _ => return self.number(expected),
        };
        self.advance();
        let operand = self.nested(|p| p.unary("a constant"))?;
        self.evaluated(first, operator.apply(operand))
    }

    /// Stops before the closing parenthesis.
    fn cast(&mut self) -> Result<Unary> {
        self.advance();
        let cast = self.eat_keyword(|word| match word {
            ".s64" => Some(Unary::CastSigned),
            ".u64" => Some(Unary::CastUnsigned),
            _ => None,
        });
        match cast {
            Some(cast) if self.token == Token::CloseParen => Ok(cast),
            Some(_) => Err(self.unexpected("`)`")),
            None => Err(self.unexpected("`.s64` or `.u64`")),
        }
    }

    fn parenthesized(&mut self) -> Result<Constant> {
        self.advance();
        let value = self.subexpression()?;
        self.expect(Token::CloseParen, "`)`")?;
        Ok(value)
    }

    #[inline(always)]
    fn number(&mut self, expected: &str) -> Result<Constant> {
        let value = match self.token {
            Token::Integer => constant::integer_literal(self.text(self.span)),
            Token::Decimal => constant::decimal_literal(self.text(self.span)),
            Token::F32Bits => constant::f32_literal(self.text(self.span)),
            Token::F64Bits => constant::f64_literal(self.text(self.span)),
            Token::WarpSize => Ok(constant::WARP_SIZE),
            _ => return Err(self.unexpected(expected)),
        };
        let span = self.advance();
        self.evaluated(span, value)
    }

    /// Reports a failure to evaluate the expression that runs from `first` to here.
    fn evaluated<T>(
        &mut self,
        first: Span,
        result: std::result::Result<T, ConstantError>,
    ) -> Result<T> {
        result.map_err(|error| self.error(self.span_from(first), error))
    }
}

/// An operator and its precedence, which is C's.
fn binary_operator(token: Token) -> Option<(Binary, u8)> {
    use Binary::*;
    Some(match token {
        Token::Star => (Multiply, 10),
        Token::Slash => (Divide, 10),
        Token::Percent => (Remainder, 10),
        Token::Plus => (Add, 9),
        Token::Minus => (Subtract, 9),
        Token::ShiftLeft => (ShiftLeft, 8),
        Token::ShiftRight => (ShiftRight, 8),
        Token::Less => (Compare(|o| o == Some(Less)), 7),
        Token::LessEqual => (Compare(|o| matches!(o, Some(Less | Equal))), 7),
        Token::Greater => (Compare(|o| o == Some(Greater)), 7),
        Token::GreaterEqual => (Compare(|o| matches!(o, Some(Greater | Equal))), 7),
        Token::Equal => (Compare(|o| o == Some(Equal)), 6),
        Token::NotEqual => (Compare(|o| o != Some(Equal)), 6),
        Token::Ampersand => (And, 5),
        Token::Caret => (Xor, 4),
        Token::Pipe => (Or, 3),
        Token::LogicalAnd => (LogicalAnd, 2),
        Token::LogicalOr => (LogicalOr, 1),
        _ => return None,
    })
}
