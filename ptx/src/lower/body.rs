//! Turns the statements of a function into blocks.

use ptx_parser::{
    Span,
    ast::{self, Statement},
    limits::{self, Limit},
};

use super::{
    ModuleLowering, decoder,
    instructions::widened,
    scope::{Binding, Registers, undeclared},
};
use crate::{
    Error, Result,
    ir::{
        Block, BlockId, Body, Builder, FunctionId, Instruction, Op, Prototype, Register,
        Terminator, Type,
    },
};

pub(super) struct BodyLowering<'m, 'a> {
    pub module: &'m mut ModuleLowering<'a>,
    pub body: Body,
    pub is_kernel: bool,
    /// Where instructions go.
    pub current: BlockId,
    /// Where `ret` goes.
    pub epilogue: BlockId,
    /// The instruction being lowered.
    pub span: Span,
    /// The flag that `add.cc` and its kin pass along, once one of them has been met.
    carry: Option<Register>,
    /// What a pragma has said of the next instruction.
    pub used_bytes: Option<u32>,
    /// What the limits count.
    pub declared_registers: u64,
    table_entries: u64,
    /// The refusal for the first limit that the function exceeds.
    excess: Option<Instruction>,
}

impl<'m, 'a> BodyLowering<'m, 'a> {
    pub fn new(module: &'m mut ModuleLowering<'a>, span: Span, is_kernel: bool) -> Self {
        let mut body = Body::default();
        Self {
            module,
            current: body.blocks.add(Block::default()),
            epilogue: body.blocks.add(Block::default()),
            body,
            is_kernel,
            span,
            carry: None,
            used_bytes: None,
            declared_registers: 0,
            table_entries: 0,
            excess: None,
        }
    }

    pub fn finish(mut self) -> Body {
        self.body.blocks[self.current].terminator = Terminator::Jump(self.epilogue);
        // A declaration counts even if no path leads through it.
        (self.body.blocks[Body::ENTRY].instructions).extend(self.excess);
        self.body
    }

    pub fn builder(&mut self) -> Builder<'_> {
        Builder {
            registers: &mut self.body.registers,
            instructions: &mut self.body.blocks[self.current].instructions,
            span: self.span,
            flush: None,
        }
    }

    /// Makes the kernels that reach this place fail.
    pub fn refuse(&mut self, reason: &str) {
        self.builder().push(Op::Unsupported(reason.into()), [], []);
    }

    /// If `amount` exceeds the limit, makes the kernels that reach this function fail.
    pub fn admits(&mut self, limit: Limit, amount: u64, span: Span) -> bool {
        let verdict = limit.check(amount);
        if let (Err(exceeded), None) = (verdict, &self.excess) {
            let refusal = Op::Unsupported(exceeded.to_string().as_str().into());
            self.excess = Some(Instruction::new(span, refusal, [], []));
        }
        verdict.is_ok()
    }

    /// Whether there is room for a branch table of this many more entries.
    pub fn admits_table(&mut self, entries: u64, span: Span) -> bool {
        self.table_entries = self.table_entries.saturating_add(entries);
        self.admits(limits::BRANCH_TARGETS, self.table_entries, span)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.body.blocks.add(Block::default())
    }

    /// Ends the current block and goes on in `next`.
    pub fn terminate(&mut self, terminator: Terminator, next: BlockId) {
        self.body.blocks[self.current].terminator = terminator;
        self.current = next;
    }

    pub fn carry(&mut self) -> Register {
        *self
            .carry
            .get_or_insert_with(|| self.body.registers.add(Type::Pred))
    }

    pub fn label(&self, name: &str, span: Span) -> Result<BlockId> {
        match self.module.scopes.find(name) {
            Some(Binding::Label(block)) => Ok(*block),
            Some(_) => Err(Error::invalid(span, format!("`{name}` is not a label"))),
            None => Err(undeclared(name, span)),
        }
    }

    fn function_named(&self, ast::Name { text, span }: ast::Name) -> Result<FunctionId> {
        match self.module.scopes.find(text) {
            Some(Binding::Function(function)) => Ok(*function),
            Some(_) => Err(Error::invalid(span, format!("`{text}` is not a function"))),
            None => Err(undeclared(text, span)),
        }
    }

    /// Lowers statements that have a scope of their own.
    pub fn block(&mut self, statements: &[Statement<'a>]) -> Result<()> {
        self.module.scopes.enter();
        // Labels, unlike all else, are known before the place where they stand.
        for statement in statements {
            if let Statement::Label(name) = statement {
                let block = self.new_block();
                self.module.scopes.declare(*name, Binding::Label(block))?;
            }
        }
        statements
            .iter()
            .try_for_each(|statement| self.statement(statement))?;
        self.module.scopes.leave();
        Ok(())
    }

    fn statement(&mut self, statement: &Statement<'a>) -> Result<()> {
        match *statement {
            Statement::Instruction(ref instruction) => {
                self.instruction(instruction)?;
                self.used_bytes = None;
                Ok(())
            }
            Statement::Label(name) => {
                let block = self.label(name.text, name.span)?;
                self.terminate(Terminator::Jump(block), block);
                Ok(())
            }
            Statement::Variable(variable) => self.variable(variable),
            Statement::Block(statements) => self.block(statements),
            Statement::BranchTargets { label, targets } => {
                let targets = self.branch_targets(targets, label.span)?;
                self.module
                    .scopes
                    .declare(label, Binding::BranchTargets(targets.into()))
            }
            Statement::CallTargets { label, targets } => {
                let targets = targets.iter().map(|name| self.function_named(*name));
                let targets = targets.collect::<Result<Vec<_>>>()?;
                let prototype = self.module.common_prototype(targets, label.span)?;
                self.module
                    .scopes
                    .declare(label, Binding::Prototype(prototype))
            }
            Statement::CallPrototype { label, signature } => {
                let prototype = Prototype::new(signature)?;
                self.module
                    .scopes
                    .declare(label, Binding::Prototype(prototype))
            }
            Statement::Function(declaration) => self.module.function(declaration),
            Statement::Pragma(pragma) => {
                self.used_bytes = widened::used_bytes(&pragma).or(self.used_bytes);
                if pragma.strings.iter().any(|&text| text == b"nounroll") {
                    self.builder().push(Op::NoUnroll, [], []);
                }
                Ok(())
            }
            Statement::Loc(_) => Ok(()),
        }
    }

    fn instruction(&mut self, instruction: &ast::Instruction<'a>) -> Result<()> {
        self.span = instruction.span;
        let Some(guard) = instruction.guard else {
            return decoder::decode(self, instruction);
        };
        let ast::Name { text, span } = guard.predicate;
        let predicate = match self.resolve(text).ok_or_else(|| undeclared(text, span))? {
            Binding::Registers(Registers { first, count: 1 })
                if self.body.registers[first] == Type::Pred =>
            {
                first
            }
            _ => return Err(Error::invalid(span, format!("`{text}` is not a predicate"))),
        };

        let (guarded, after) = (self.new_block(), self.new_block());
        let targets = if guard.negated {
            [after, guarded]
        } else {
            [guarded, after]
        };
        self.terminate(Terminator::Branch(predicate, targets), guarded);
        decoder::decode(self, instruction)?;
        self.terminate(Terminator::Jump(after), after);
        Ok(())
    }

    fn branch_targets(
        &mut self,
        targets: &[ast::BranchTarget],
        span: Span,
    ) -> Result<Vec<BlockId>> {
        let entries = targets.iter().map(|it| u64::from(it.count.unwrap_or(1)));
        if !self.admits_table(entries.sum(), span) {
            return Ok(vec![self.epilogue]);
        }
        let mut blocks = Vec::new();
        for &ast::BranchTarget { name, count } in targets {
            match count {
                None => blocks.push(self.label(name.text, name.span)?),
                Some(count) => {
                    for number in 0..count {
                        blocks.push(self.label(&format!("{}{number}", name.text), name.span)?);
                    }
                }
            }
        }
        Ok(blocks)
    }
}
