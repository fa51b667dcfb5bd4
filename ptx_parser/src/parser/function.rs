//! The heads of kernels, functions and call prototypes.

use super::{Parser, Result};
use crate::Span;
use crate::ast::{
    Function, FunctionDirective, FunctionKind, Language, Linkage, Signature, Variable,
};
use crate::lexer::Token;

impl<'a> Parser<'a> {
    pub(super) fn function(
        &mut self,
        first: Span,
        linkage: Option<Linkage>,
    ) -> Result<&'a Function<'a>> {
        let mut function = self.function_head(first, linkage)?;
        function.is_skipped = self.skip_block();
        match self.token {
            _ if function.is_skipped => function.body = Some(&[]),
            Token::OpenBrace => function.body = Some(self.block()?),
            // A declaration needs no `;` before the next directive.
            Token::Dotted | Token::End => {}
            _ => self.end_statement("`{` or `;`")?,
        }
        function.span = self.span_from(first);
        Ok(self.arena.alloc(function))
    }

    /// All that comes before the body.
    pub(super) fn function_head(
        &mut self,
        first: Span,
        linkage: Option<Linkage>,
    ) -> Result<Function<'a>> {
        let kind = if self.eat_word(".entry") {
            FunctionKind::Kernel
        } else if self.eat_word(".func") {
            FunctionKind::Function
        } else {
            return Err(self.unexpected("`.entry` or `.func`"));
        };
        let attributes = self.attributes()?;
        let returns = match kind {
            FunctionKind::Kernel => &[],
            FunctionKind::Function => self.parameters()?,
        };
        Ok(Function {
            linkage,
            kind,
            attributes,
            name: self.name("a function's name")?,
            signature: self.signature(returns)?,
            body: None,
            is_skipped: false,
            span: self.span_from(first),
        })
    }

    /// What follows `.callprototype`.
    pub(super) fn prototype(&mut self) -> Result<&'a Signature<'a>> {
        let returns = self.parameters()?;
        self.expect(Token::Underscore, "`_`")?;
        let signature = self.signature(returns)?;
        Ok(self.arena.alloc(signature))
    }

    /// What follows the name.
    fn signature(&mut self, returns: &'a [Variable<'a>]) -> Result<Signature<'a>> {
        let params = self.parameters()?;
        let mut directives = Vec::new();
        while let Some(directive) = self.function_directive()? {
            directives.push(directive);
        }
        Ok(Signature {
            returns,
            params,
            directives: self.arena.alloc_slice_copy(&directives),
        })
    }

    /// A list in parentheses, which can be empty or absent.
    fn parameters(&mut self) -> Result<&'a [Variable<'a>]> {
        if !self.eat(Token::OpenParen) || self.eat(Token::CloseParen) {
            return Ok(&[]);
        }
        let parameters = self.list(Self::parameter)?;
        self.expect(Token::CloseParen, "`,` or `)`")?;
        Ok(parameters)
    }

    fn function_directive(&mut self) -> Result<Option<FunctionDirective<'a>>> {
        use FunctionDirective::*;
        Ok(Some(match self.dotted() {
            ".pragma" => Pragma(self.pragma()?),
            ".language" => Language(self.languages()?),
            ".maxnreg" => MaxNReg(self.directive_number()?),
            ".local_maxnreg" => LocalMaxNReg(self.directive_number()?),
            ".maxntid" => MaxNTid(self.directive_dimensions()?),
            ".reqntid" => ReqNTid(self.directive_dimensions()?),
            ".minnctapersm" => MinNCtaPerSm(self.directive_number()?),
            ".maxnctapersm" => MaxNCtaPerSm(self.directive_number()?),
            ".minperctamemory" => MinPerCtaMemory(self.directive_number()?),
            ".reqnctapercluster" => ReqNCtaPerCluster(self.directive_dimensions()?),
            ".maxclusterrank" => MaxClusterRank(self.directive_number()?),
            ".abi_preserve" => AbiPreserve(self.directive_number()?),
            ".abi_preserve_control" => AbiPreserveControl(self.directive_number()?),
            _ => {
                return Ok(self.eat_keyword(|word| match word {
                    ".explicitcluster" => Some(ExplicitCluster),
                    ".blocksareclusters" => Some(BlocksAreClusters),
                    ".noreturn" => Some(NoReturn),
                    _ => None,
                }));
            }
        }))
    }

    fn languages(&mut self) -> Result<&'a [Language<'a>]> {
        self.expect_word(".language")?;
        self.list(|p| match p.token {
            Token::String => p.string().map(Language::Name),
            _ => p.literal("a language's name or code").map(Language::Code),
        })
    }

    /// A directive and its one number.
    fn directive_number(&mut self) -> Result<u32> {
        self.advance();
        self.literal("a number")
    }

    /// A directive and its one to three sizes.
    fn directive_dimensions(&mut self) -> Result<[u32; 3]> {
        self.advance();
        let mut sizes = [1; 3];
        for (axis, size) in sizes.iter_mut().enumerate() {
            if axis > 0 && !self.eat(Token::Comma) {
                break;
            }
            *size = self.literal("a size")?;
            if *size == 0 {
                return Err(self.error(self.previous, "expected a size of at least 1"));
            }
        }
        Ok(sizes)
    }
}
