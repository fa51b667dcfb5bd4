//! Appends instructions to a block, for the lowering and for passes.

use ptx_parser::Span;

use super::{
    Arena, Block, BlockId, Body, FloatOp, Instruction, Layout, Local, Op, Operand, Param,
    Prototype, Register, Results, Type,
};

pub(crate) struct Builder<'a> {
    pub registers: &'a mut Arena<Type>,
    pub instructions: &'a mut Vec<Instruction>,
    pub span: Span,
    /// Becomes the [`Instruction::flush`] of the operations that compute with numbers.
    pub flush: Option<Type>,
}

impl Builder<'_> {
    pub fn push(
        &mut self,
        op: Op,
        results: impl IntoIterator<Item = Register>,
        operands: impl IntoIterator<Item = Operand>,
    ) {
        let numeric = match op {
            // Its sign may come from bits that look like a NaN, whose sign a flush need not keep.
            Op::Float(FloatOp::CopySign, _) => false,
            _ => matches!(op, Op::Float(..) | Op::Compare(..) | Op::Convert(_)),
        };
        self.instructions.push(Instruction {
            flush: self.flush.filter(|_| numeric),
            ..Instruction::new(self.span, op, results, operands)
        });
    }

    /// Applies `op` and gives its results in new registers.
    pub fn values(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) -> Results {
        let types = op.signature().results.into_iter();
        let results: Results = types.map(|ty| self.registers.add(ty)).collect();
        self.push(op, results.clone(), operands);
        results
    }

    /// Applies an `op` that has a result, and gives the first.
    pub fn value(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) -> Operand {
        self.values(op, operands)[0].into()
    }
}

impl Body {
    /// A body that only returns, with its parameters in PTX's form.
    pub(crate) fn with_prototype(prototype: &Prototype) -> Self {
        let mut body = Self::default();
        body.blocks.add(Block::default());
        let mut param = |&size: &u64| {
            let layout = Layout { size, align: 8 };
            Param::Memory(body.locals.add(Local { layout }))
        };
        body.returns = prototype.returns.iter().map(&mut param).collect();
        body.params = prototype.params.iter().map(&mut param).collect();
        body
    }

    /// Appends to `block`.
    pub(crate) fn builder(&mut self, block: BlockId, span: Span) -> Builder<'_> {
        Builder {
            registers: &mut self.registers,
            instructions: &mut self.blocks[block].instructions,
            span,
            flush: None,
        }
    }

    /// Replaces each instruction with what `replace` builds for it.
    pub(crate) fn rewrite(&mut self, mut replace: impl FnMut(&mut Builder, Instruction)) {
        for block in self.blocks.values_mut() {
            let old = std::mem::take(&mut block.instructions);
            block.instructions.reserve_exact(old.len());
            for instruction in old {
                let mut builder = Builder {
                    registers: &mut self.registers,
                    instructions: &mut block.instructions,
                    span: instruction.span,
                    flush: None,
                };
                replace(&mut builder, instruction);
            }
        }
    }
}
