//! Recursive descent with one token of look-ahead.
//!
//! This file holds the cursor and the tools that all rules share; each sibling holds one part of
//! the grammar. A rule that fails records a diagnostic and returns [`Reported`].
//!
//! The rules that run for nearly every token are forced inline, or their results would be copied
//! once for each level of the grammar.

mod debug;
mod errors;
mod expression;
mod function;
mod initializer;
mod instruction;
mod module;
mod skip;
mod statement;
mod variable;

use bumpalo::Bump;

use crate::ast::{Function, Item, Name, Operand, Statement};
use crate::lexer::{Lexer, Token};
use crate::source::Source;
use crate::{Diagnostic, Parse, Span, limits};

/// Proof that an error has been recorded.
struct Reported;

type Result<T> = std::result::Result<T, Reported>;

pub(crate) fn parse<'a>(source: Source<'a>, arena: &'a Bump, is_outline: bool) -> Parse<'a> {
    let mut parser = Parser::new(source, arena, is_outline);
    let module = parser.module();
    let errors = parser.errors;
    Parse { module, errors }
}

/// `source` is one definition and no more. Gives the first error.
pub(crate) fn parse_function<'a>(
    source: Source<'a>,
    arena: &'a Bump,
) -> std::result::Result<&'a Function<'a>, Diagnostic> {
    let mut parser = Parser::new(source, arena, false);
    let (first, linkage) = (parser.span, parser.linkage());
    let function = parser.function(first, linkage);
    let _ = parser.expect(Token::End, "the end of the function");
    match (function, parser.errors.into_iter().next()) {
        (Ok(function), None) => Ok(function),
        (_, error) => Err(error.unwrap_or_else(|| Diagnostic::new(first, "expected a function"))),
    }
}

struct Parser<'a> {
    source: Source<'a>,
    arena: &'a Bump,
    /// Whether to skip the bodies that can wait.
    is_outline: bool,
    lexer: Lexer<'a>,
    /// The next token to consume, and its span.
    token: Token,
    span: Span,
    /// The span of the last token consumed.
    previous: Span,
    depth: u64,
    stacks: Stacks<'a>,
    errors: Vec<Diagnostic>,
}

/// Where frequent lists grow before they move to the arena, so that none needs its own allocation.
#[derive(Default)]
struct Stacks<'a> {
    items: Vec<Item<'a>>,
    statements: Vec<Statement<'a>>,
    modifiers: Vec<&'a str>,
    operands: Vec<Operand<'a>>,
}

impl<'a> Parser<'a> {
    fn new(source: Source<'a>, arena: &'a Bump, is_outline: bool) -> Self {
        let mut parser = Self {
            source,
            arena,
            is_outline,
            lexer: Lexer::new(source.bytes, 0),
            token: Token::End,
            span: Span::default(),
            previous: Span::default(),
            depth: 0,
            stacks: Stacks::default(),
            errors: Vec::new(),
        };
        parser.seek(source.start);
        parser
    }

    /// Consumes the next token and gives its span.
    fn advance(&mut self) -> Span {
        self.previous = self.span;
        (self.token, self.span) = self.lexer.next_token();
        self.previous
    }

    /// Goes on from `offset`, as if all before it were consumed.
    fn seek(&mut self, offset: u32) {
        self.lexer = Lexer::new(self.source.bytes, offset);
        self.span = Span::new(offset, offset);
        self.advance();
    }

    /// The token after the next.
    fn peek(&self) -> Token {
        self.lexer.clone().next_token().0
    }

    #[inline(always)]
    fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, token: Token, expected: &str) -> Result<Span> {
        if self.token == token {
            Ok(self.advance())
        } else {
            Err(self.unexpected(expected))
        }
    }

    /// The text of a token that holds only ASCII.
    #[inline(always)]
    fn text(&self, span: Span) -> &'a str {
        &self.source.text[span.range()]
    }

    /// The next token if it starts with a dot, and otherwise the empty string.
    fn dotted(&self) -> &'a str {
        match self.token {
            Token::Dotted => self.text(self.span),
            _ => "",
        }
    }

    /// Whether the next token is this directive or identifier.
    fn at_word(&self, word: &str) -> bool {
        matches!(self.token, Token::Dotted | Token::Identifier) && self.text(self.span) == word
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word) && self.eat(self.token)
    }

    fn expect_word(&mut self, word: &str) -> Result<Span> {
        if self.at_word(word) {
            Ok(self.advance())
        } else {
            Err(self.unexpected(&format!("`{word}`")))
        }
    }

    /// Consumes the next token if `meaning` knows it as a directive.
    fn eat_keyword<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = meaning(self.dotted())?;
        self.advance();
        Some(value)
    }

    #[inline(always)]
    fn name_from(&mut self, token: Token, expected: &str) -> Result<Name<'a>> {
        let span = self.expect(token, expected)?;
        let text = self.text(span);
        Ok(Name { text, span })
    }

    #[inline(always)]
    fn name(&mut self, expected: &str) -> Result<Name<'a>> {
        self.name_from(Token::Identifier, expected)
    }

    /// The bytes between a pair of quotes.
    fn string(&mut self) -> Result<&'a [u8]> {
        let Span { start, end } = self.expect(Token::String, "a string")?;
        Ok(&self.source.bytes[Span::new(start + 1, end - 1).range()])
    }

    /// From the start of `first` to the end of the last token consumed.
    fn span_from(&self, first: Span) -> Span {
        first.to(self.previous)
    }

    /// Runs a rule through which the grammar recurses.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Err(exceeded) = limits::NESTING.check(self.depth + 1) {
            return Err(self.error(self.span, exceeded));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// One or more of `element`, with commas between.
    fn list<T: Copy>(&mut self, element: impl Fn(&mut Self) -> Result<T>) -> Result<&'a [T]> {
        let mut elements = vec![element(self)?];
        while self.eat(Token::Comma) {
            elements.push(element(self)?);
        }
        Ok(self.arena.alloc_slice_copy(&elements))
    }
}

/// Pops all that lies above `mark`.
fn move_to_arena<'a, T: Copy>(stack: &mut Vec<T>, mark: usize, arena: &'a Bump) -> &'a [T] {
    let list = arena.alloc_slice_copy(&stack[mark..]);
    stack.truncate(mark);
    list
}
