//! `.file`, `.loc` and `.section`. None of them ends with a semicolon.

use super::{Parser, Result};
use crate::ast::{File, Inlined, Loc, Name, Section, SourcePosition};
use crate::lexer::Token;

impl<'a> Parser<'a> {
    pub(super) fn file(&mut self) -> Result<File<'a>> {
        self.expect_word(".file")?;
        Ok(File {
            index: self.literal("a file's index")?,
            path: self.string()?,
            timestamp: self.literal_after_comma("a timestamp")?,
            size: self.literal_after_comma("a file's size")?,
        })
    }

    fn literal_after_comma(&mut self, expected: &str) -> Result<Option<u64>> {
        let present = self.eat(Token::Comma);
        present.then(|| self.literal(expected)).transpose()
    }

    /// `.loc` or `.loc_intermediate`
    pub(super) fn loc(&mut self) -> Result<Loc<'a>> {
        self.advance();
        let position = self.source_position()?;
        let inlined = match self.eat(Token::Comma) {
            true => Some(&*self.arena.alloc(self.inlined()?)),
            false => None,
        };
        Ok(Loc { position, inlined })
    }

    fn inlined(&mut self) -> Result<Inlined<'a>> {
        self.expect_word("function_name")?;
        let function_name = self.label_or_section()?;
        let function_name_offset = self.offset()?;
        self.expect(Token::Comma, "`,`")?;
        self.expect_word("inlined_at")?;
        Ok(Inlined {
            function_name,
            function_name_offset,
            at: self.source_position()?,
        })
    }

    fn source_position(&mut self) -> Result<SourcePosition> {
        Ok(SourcePosition {
            file: self.literal("a file's index")?,
            line: self.literal("a line number")?,
            column: self.literal("a column number")?,
        })
    }

    pub(super) fn section(&mut self) -> Result<Section<'a>> {
        self.expect_word(".section")?;
        let name = self.name_from(Token::Dotted, "a section's name, such as `.debug_info`")?;
        let open = self.span;
        if !self.skip_block() {
            self.section_contents()?;
        }
        let contents = self.span_from(open);
        Ok(Section { name, contents })
    }

    fn section_contents(&mut self) -> Result<()> {
        self.expect(Token::OpenBrace, "`{`")?;
        while !self.eat(Token::CloseBrace) {
            if self.eat(Token::Identifier) {
                self.expect(Token::Colon, "`:`")?;
            } else {
                self.section_data()?;
            }
        }
        Ok(())
    }

    /// `.nv_intermediate_source_section { … }`, which holds listings of a compiler's own IR.
    pub(super) fn intermediate_source_section(&mut self) -> Result<Section<'a>> {
        let name = self.name_from(Token::Dotted, "a section")?;
        let open = self.expect(Token::OpenBrace, "`{`")?;
        while self.eat_word(".code_block") {
            self.expect(Token::OpenBrace, "`{`")?;
            self.expect_word(".ir_name")?;
            self.expect(Token::Colon, "`:`")?;
            self.string()?;
            self.expect_word(".sourceFileName")?;
            self.expect(Token::Colon, "`:`")?;
            self.literal::<u32>("a file's index")?;
            self.listing()?;
            self.expect(Token::CloseBrace, "`}`")?;
        }
        self.expect(Token::CloseBrace, "`.code_block` or `}`")?;
        let contents = self.span_from(open);
        Ok(Section { name, contents })
    }

    /// Text in another language, which the lexer must not see.
    fn listing(&mut self) -> Result<()> {
        const END: &str = ".source_end";
        let begin = self.expect_word(".source_begin")?;
        let Some(length) = self.source.text[begin.end as usize..].find(END) else {
            return Err(self.error(begin, format!("expected a matching `{END}`")));
        };
        self.seek(begin.end + length as u32);
        self.expect_word(END).map(drop)
    }

    /// `.b8 1, -2`, `.b32 label+4` or `.b64 end-start`
    fn section_data(&mut self) -> Result<()> {
        let largest = self.eat_keyword(|word| match word {
            ".b8" => Some(u8::MAX.into()),
            ".b16" => Some(u16::MAX.into()),
            ".b32" => Some(u32::MAX.into()),
            ".b64" => Some(u64::MAX),
            _ => None,
        });
        let expected = "`.b8`, `.b16`, `.b32`, `.b64`, a label or `}`";
        let largest = largest.ok_or_else(|| self.unexpected(expected))?;

        if matches!(self.token, Token::Identifier | Token::Dotted) {
            self.label_or_section()?;
            return match self.eat(Token::Minus) {
                true => self.label_or_section().map(drop),
                false => self.offset().map(drop),
            };
        }
        loop {
            self.eat(Token::Minus);
            if self.literal::<u64>("a number or a label")? > largest {
                return Err(self.error(self.previous, "this number is too large here"));
            }
            if !self.eat(Token::Comma) {
                return Ok(());
            }
        }
    }

    fn label_or_section(&mut self) -> Result<Name<'a>> {
        match self.token {
            Token::Dotted => self.name_from(Token::Dotted, "a section's name"),
            _ => self.name("a label"),
        }
    }
}
