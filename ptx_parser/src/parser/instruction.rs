//! Instructions and their operands.

use super::{Parser, Result, move_to_arena};
use crate::Span;
use crate::ast::{Guard, Instruction, Name, Operand, OperandKind};
use crate::lexer::Token;

impl<'a> Parser<'a> {
    pub(super) fn guarded_instruction(&mut self) -> Result<Instruction<'a>> {
        self.expect(Token::At, "`@`")?;
        let guard = Guard {
            negated: self.eat(Token::Bang),
            predicate: self.name("a predicate register")?,
        };
        let opcode = self.name("an instruction")?;
        self.instruction(Some(self.arena.alloc(guard)), opcode)
    }

    /// What follows the opcode.
    pub(super) fn instruction(
        &mut self,
        guard: Option<&'a Guard<'a>>,
        opcode: Name<'a>,
    ) -> Result<Instruction<'a>> {
        while let Some(modifier) = self.suffix() {
            self.stacks.modifiers.push(modifier);
        }
        let modifiers = move_to_arena(&mut self.stacks.modifiers, 0, self.arena);
        let operands = match self.token {
            Token::Semicolon | Token::CloseBrace => &[],
            // Elsewhere a parenthesis opens a constant expression.
            _ if opcode.text == "call" => self.operands(Self::call_operand)?,
            _ => self.operands(Self::operand)?,
        };
        let span = self.span_from(opcode.span);
        self.end_statement(if operands.is_empty() {
            "`;`"
        } else {
            "`,` or `;`"
        })?;
        Ok(Instruction {
            guard,
            opcode: opcode.text,
            modifiers,
            operands,
            span,
        })
    }

    /// A modifier or selector, without its dot.
    #[inline(always)]
    fn suffix(&mut self) -> Option<&'a str> {
        let Span { start, end } = self.span;
        self.eat(Token::Dotted)
            .then(|| self.text(Span::new(start + 1, end)))
    }

    fn operands(
        &mut self,
        operand: impl Fn(&mut Self) -> Result<OperandKind<'a>>,
    ) -> Result<&'a [Operand<'a>]> {
        let mark = self.stacks.operands.len();
        loop {
            let operand = self.spanned(&operand);
            let operand = operand.inspect_err(|_| self.stacks.operands.truncate(mark))?;
            self.stacks.operands.push(operand);
            if !self.eat(Token::Comma) {
                return Ok(move_to_arena(&mut self.stacks.operands, mark, self.arena));
            }
        }
    }

    #[inline(always)]
    fn spanned(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Result<OperandKind<'a>>,
    ) -> Result<Operand<'a>> {
        let first = self.span;
        let kind = rule(self)?;
        let span = self.span_from(first);
        Ok(Operand { kind, span })
    }

    fn inner(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Result<OperandKind<'a>>,
    ) -> Result<&'a Operand<'a>> {
        let operand = self.spanned(rule)?;
        Ok(self.arena.alloc(operand))
    }

    fn call_operand(&mut self) -> Result<OperandKind<'a>> {
        if !self.eat(Token::OpenParen) {
            return self.scalar();
        }
        let operands = match self.token {
            Token::CloseParen => &[],
            _ => self.operands(Self::value)?,
        };
        self.expect(Token::CloseParen, "`,` or `)`")?;
        Ok(OperandKind::List(operands))
    }

    #[inline(always)]
    fn operand(&mut self) -> Result<OperandKind<'a>> {
        if self.token == Token::OpenBracket {
            return self.bracketed();
        }
        let first = self.spanned(Self::value)?;
        if !self.eat(Token::Pipe) {
            return Ok(first.kind);
        }
        let second = self.inner(Self::scalar)?;
        Ok(OperandKind::Pair(self.arena.alloc(first), second))
    }

    /// A scalar, or a vector of them.
    #[inline(always)]
    fn value(&mut self) -> Result<OperandKind<'a>> {
        if !self.eat(Token::OpenBrace) {
            return self.scalar();
        }
        let elements = self.operands(Self::scalar)?;
        self.expect(Token::CloseBrace, "`,` or `}`")?;
        Ok(OperandKind::Vector(elements))
    }

    #[inline(always)]
    fn scalar(&mut self) -> Result<OperandKind<'a>> {
        match self.token {
            Token::Identifier => self.named(),
            Token::Underscore => {
                self.advance();
                Ok(OperandKind::Sink)
            }
            Token::Bang if self.peek() == Token::Identifier => {
                self.advance();
                self.inner(Self::named).map(OperandKind::Not)
            }
            Token::Minus if self.peek() == Token::Identifier => {
                self.advance();
                self.inner(Self::named).map(OperandKind::Negated)
            }
            _ => self.constant("an operand").map(OperandKind::Constant),
        }
    }

    /// An operand that starts with a name.
    #[inline(always)]
    fn named(&mut self) -> Result<OperandKind<'a>> {
        let name = self.name("a name")?.text;
        Ok(if let Some(selector) = self.suffix() {
            OperandKind::Component { name, selector }
        } else if self.token == Token::Plus {
            let offset = self.offset()?;
            OperandKind::Offset { name, offset }
        } else if self.eat(Token::OpenBracket) {
            let index = self.inner(Self::index)?;
            self.expect(Token::CloseBracket, "`]`")?;
            OperandKind::Element { array: name, index }
        } else {
            OperandKind::Name(name)
        })
    }

    /// What stands in the brackets of `array[…]`.
    fn index(&mut self) -> Result<OperandKind<'a>> {
        if self.token != Token::Identifier {
            return self.constant("an index").map(OperandKind::Constant);
        }
        let name = self.name("an index")?.text;
        if !matches!(self.token, Token::Plus | Token::Minus) {
            return Ok(OperandKind::Name(name));
        }
        // The sign reads as part of the expression.
        let offset = self.integer("an offset")?.cast_signed();
        Ok(OperandKind::Offset { name, offset })
    }

    /// An address, or a texture, surface or tensor with its coordinates.
    fn bracketed(&mut self) -> Result<OperandKind<'a>> {
        self.expect(Token::OpenBracket, "`[`")?;
        let (base, offset) = match self.token {
            Token::Identifier if self.peek() == Token::Comma => {
                let operands = self.operands(Self::value)?;
                self.expect(Token::CloseBracket, "`,` or `]`")?;
                return Ok(OperandKind::Coordinates(operands));
            }
            Token::Identifier => (Some(self.name("an address")?.text), self.offset()?),
            _ => (None, self.integer("an address")?.cast_signed()),
        };
        self.expect(Token::CloseBracket, "`+` or `]`")?;
        Ok(OperandKind::Address {
            base,
            offset,
            unified: self.eat_word(".unified"),
        })
    }
}
