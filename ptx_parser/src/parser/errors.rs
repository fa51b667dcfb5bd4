//! Reporting an error, and finding the place to go on from.

use super::{Parser, Reported};
use crate::lexer::Token;
use crate::source::is_line_end;
use crate::{Diagnostic, Span};

/// The parser gives up after this many errors.
const MAX_ERRORS: usize = 20;
/// How much of an unexpected token a message quotes.
const MAX_QUOTED: usize = 40;

impl Parser<'_> {
    #[cold]
    pub(super) fn error(&mut self, span: Span, message: impl ToString) -> Reported {
        // Every open block fails at the same place when the text is cut short.
        let repeated = self.errors.last().is_some_and(|last| last.span == span);
        if !repeated && !self.has_given_up() {
            self.errors.push(Diagnostic::new(span, message.to_string()));
        }
        Reported
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.errors.len() == MAX_ERRORS
    }

    /// Reports that the next token is not what the grammar allows.
    #[cold]
    pub(super) fn unexpected(&mut self, expected: &str) -> Reported {
        let message = match self.token {
            Token::UnclosedComment => "this comment is never closed".to_owned(),
            Token::UnclosedString => "this string is never closed".to_owned(),
            Token::MalformedNumber => format!("{} is not a valid number", self.found()),
            Token::Preprocessor => {
                format!("{} needs the C preprocessor to run first", self.found())
            }
            _ => format!("expected {expected}, found {}", self.found()),
        };
        let span = match self.token {
            Token::End => self.gap(),
            _ => self.span,
        };
        self.error(span, message)
    }

    /// Consumes a `;`. One that is missing at the end of a line is reported there, not on the next.
    pub(super) fn end_statement(&mut self, expected: &str) -> super::Result<()> {
        if self.eat(Token::Semicolon) {
            Ok(())
        } else if self.starts_line() {
            let message = format!("expected {expected}, found {}", self.found());
            Err(self.error(self.gap(), message))
        } else {
            Err(self.unexpected(expected))
        }
    }

    /// Skips the statement that began at `first`, up to its `;` or the end of its block.
    pub(super) fn skip_statement(&mut self, first: Span) {
        self.seek(first.start);
        let mut open_braces = 0_u32;
        let is_block = self.token == Token::OpenBrace;
        loop {
            match self.token {
                Token::End => return,
                Token::CloseBrace if open_braces == 0 => return,
                Token::CloseBrace => open_braces -= 1,
                Token::OpenBrace => open_braces += 1,
                _ => {}
            }
            let done = match is_block {
                true => open_braces == 0,
                false => self.token == Token::Semicolon,
            };
            self.advance();
            if done {
                return;
            }
        }
    }

    /// Skips the item that began at `first`, up to a line that starts another outside any braces.
    pub(super) fn skip_item(&mut self, first: Span) {
        let failed_at = self.span.start;
        self.seek(first.start);
        let mut open_braces = 0_u32;
        while self.token != Token::End {
            match self.token {
                Token::OpenBrace => open_braces += 1,
                Token::CloseBrace => open_braces = open_braces.saturating_sub(1),
                _ => {}
            }
            self.advance();
            let outside = open_braces == 0 && self.span.start >= failed_at;
            if outside && self.starts_line() && self.at_item() {
                return;
            }
        }
    }

    fn at_item(&self) -> bool {
        matches!(
            self.dotted(),
            ".visible"
                | ".extern"
                | ".weak"
                | ".common"
                | ".entry"
                | ".func"
                | ".global"
                | ".const"
                | ".shared"
                | ".alias"
                | ".file"
                | ".section"
        )
    }

    fn starts_line(&self) -> bool {
        let between = Span::new(self.previous.end, self.span.start);
        self.source.bytes[between.range()].iter().any(is_line_end)
    }

    /// The place just after the last token consumed.
    fn gap(&self) -> Span {
        Span::new(self.previous.end, self.previous.end)
    }

    /// The next token, in the words of a message.
    fn found(&self) -> String {
        let bytes = &self.source.bytes[self.span.range()];
        match (self.token, bytes) {
            (Token::End, _) => "the end of the text".to_owned(),
            (Token::String, _) => "a string".to_owned(),
            (_, [byte, ..]) if !byte.is_ascii_graphic() => format!("the byte {byte:#04x}"),
            _ => {
                let quoted = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_QUOTED)]);
                let ellipsis = if bytes.len() > MAX_QUOTED { "..." } else { "" };
                format!("`{quoted}{ellipsis}`")
            }
        }
    }
}
