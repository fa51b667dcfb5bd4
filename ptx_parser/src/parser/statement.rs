//! Function bodies.

use super::{Parser, Result, move_to_arena, variable};
use crate::ast::{BranchTarget, Item, Name, Statement};
use crate::lexer::Token;

impl<'a> Parser<'a> {
    /// `{ … }`, without the statements that have errors.
    pub(super) fn block(&mut self) -> Result<&'a [Statement<'a>]> {
        self.expect(Token::OpenBrace, "`{`")?;
        let mark = self.stacks.statements.len();
        while !matches!(self.token, Token::CloseBrace | Token::End) && !self.has_given_up() {
            let first = self.span;
            if self.statement().is_err() {
                // Or each open block would read the rest of the text again.
                if self.token != Token::End && !self.has_given_up() {
                    self.skip_statement(first);
                }
                if self.token == Token::End {
                    // The closing brace was skipped or never there; one error says enough.
                    return Ok(move_to_arena(&mut self.stacks.statements, mark, self.arena));
                }
            }
        }
        let statements = move_to_arena(&mut self.stacks.statements, mark, self.arena);
        self.expect(Token::CloseBrace, "`}`")?;
        Ok(statements)
    }

    fn statement(&mut self) -> Result<()> {
        let statement = match self.token {
            Token::Identifier => {
                let name = self.name("an instruction")?;
                if self.eat(Token::Colon) {
                    self.labelled(name)?
                } else {
                    Statement::Instruction(self.instruction(None, name)?)
                }
            }
            Token::At => Statement::Instruction(self.guarded_instruction()?),
            Token::OpenBrace => Statement::Block(self.nested(Self::block)?),
            _ => return self.directive_statement(),
        };
        self.stacks.statements.push(statement);
        Ok(())
    }

    fn directive_statement(&mut self) -> Result<()> {
        let statement = match self.dotted() {
            ".loc" => Statement::Loc(self.loc()?),
            ".pragma" => Statement::Pragma(self.pragma()?),
            ".extern" | ".visible" | ".weak" | ".func" => self.function_declaration()?,
            ".loc_intermediate" => return self.loc().map(drop),
            ".target" => return self.later_target(),
            ".alias" => {
                let alias = self.alias()?;
                self.stacks.items.push(Item::Alias(alias));
                return Ok(());
            }
            word if variable::starts_declaration(word) => {
                return self.declaration(None, |stacks, variable| {
                    stacks.statements.push(Statement::Variable(variable));
                });
            }
            _ => return Err(self.unexpected("an instruction, a label, a declaration or `}`")),
        };
        self.stacks.statements.push(statement);
        Ok(())
    }

    fn function_declaration(&mut self) -> Result<Statement<'a>> {
        let first = self.span;
        let linkage = self.linkage();
        let function = self.function_head(first, linkage)?;
        self.end_statement("`;`")?;
        Ok(Statement::Function(self.arena.alloc(function)))
    }

    /// What follows `label:`.
    fn labelled(&mut self, label: Name<'a>) -> Result<Statement<'a>> {
        let statement = if self.eat_word(".branchtargets") {
            let targets = self.list(Self::branch_target)?;
            Statement::BranchTargets { label, targets }
        } else if self.eat_word(".calltargets") {
            let targets = self.list(|p| p.name("a function's name"))?;
            Statement::CallTargets { label, targets }
        } else if self.eat_word(".callprototype") {
            let signature = self.prototype()?;
            Statement::CallPrototype { label, signature }
        } else {
            return Ok(Statement::Label(label));
        };
        self.end_statement("`;`")?;
        Ok(statement)
    }

    fn branch_target(&mut self) -> Result<BranchTarget<'a>> {
        Ok(BranchTarget {
            name: self.name("a label")?,
            count: self.name_count()?,
        })
    }
}
