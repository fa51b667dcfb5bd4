//! Functions and their blocks.

use std::sync::Arc;

use ptx_parser::Span;

use super::{Arena, Id, Instruction, Kernel, Layout, Op, Type};

pub type FunctionId = Id<Function>;
pub type BlockId = Id<Block>;
pub type LocalId = Id<Local>;
/// A register is the handle of its type.
pub type Register = Id<Type>;

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// Empty for an entry point.
    pub prototype: Prototype,
    /// Present if this is an entry point.
    pub kernel: Option<Kernel>,
    /// Absent if the function is only declared.
    pub body: Option<Body>,
}

/// The sizes of what a device function returns and takes, as PTX declares it.
///
/// Copies share the lists, since a few bytes of text can name a long one again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prototype {
    pub returns: Arc<[u64]>,
    pub params: Arc<[u64]>,
}

impl Prototype {
    /// Whether the last parameter is an array without a size, which takes any argument or none.
    pub fn is_variadic(&self) -> bool {
        self.params.last() == Some(&0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Where a device function finds its arguments. Kernels have a symbol for each instead.
    pub params: Vec<Param>,
    /// Where a device function leaves its results before it returns.
    pub returns: Vec<Param>,
    pub registers: Arena<Type>,
    pub locals: Arena<Local>,
    /// Execution starts in [`Body::ENTRY`], which no branch targets.
    pub blocks: Arena<Block>,
}

impl Body {
    pub const ENTRY: BlockId = Id::new(0);

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    /// One for each direct call.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.instructions().filter_map(|it| it.op.callee())
    }

    /// For each register, how many instructions write it.
    pub(crate) fn write_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.registers.len()];
        for result in self.instructions().flat_map(|it| &it.results) {
            counts[result.index()] += 1;
        }
        counts
    }

    /// For each register, whether some block reads it before writing it.
    pub(crate) fn crossing_registers(&self) -> Vec<bool> {
        let mut crosses = vec![false; self.registers.len()];
        let mut written_in = vec![None; self.registers.len()];
        for (id, block) in self.blocks.iter() {
            let mut step = |read: &mut dyn Iterator<Item = Register>, written: &[Register]| {
                read.for_each(|register| {
                    crosses[register.index()] |= written_in[register.index()] != Some(id)
                });
                written
                    .iter()
                    .for_each(|register| written_in[register.index()] = Some(id));
            };
            for instruction in &block.instructions {
                step(&mut instruction.registers_read(), &instruction.results);
            }
            step(&mut block.terminator.selector().into_iter(), &[]);
        }
        // The caller reads these.
        for register in self.returns.iter().filter_map(Param::register) {
            crosses[register.index()] = true;
        }
        crosses
    }
}

/// A value that crosses a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    /// PTX's form: the contents of a local.
    Memory(LocalId),
    Register(Register),
}

impl Param {
    pub fn local(&self) -> Option<LocalId> {
        match self {
            Self::Memory(local) => Some(*local),
            Self::Register(_) => None,
        }
    }

    pub fn register(&self) -> Option<Register> {
        match self {
            Self::Memory(_) => None,
            Self::Register(register) => Some(*register),
        }
    }
}

/// An object in a thread's stack frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    pub layout: Layout,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
}

impl Block {
    pub fn starts_rolled_loop(&self) -> bool {
        (self.instructions.first()).is_some_and(|it| it.op == Op::NoUnroll)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(BlockId),
    /// To the first target if the predicate is set, else to the second.
    Branch(Register, [BlockId; 2]),
    /// To the target that a 32-bit index selects; past the end, to the last.
    Switch(Register, Vec<BlockId>),
    #[default]
    Return,
    /// Ends the thread, however deep the call.
    Exit,
}

impl Terminator {
    /// The register that chooses among the successors.
    pub fn selector(&self) -> Option<Register> {
        match self {
            Self::Branch(register, _) | Self::Switch(register, _) => Some(*register),
            Self::Jump(_) | Self::Return | Self::Exit => None,
        }
    }

    pub fn selector_mut(&mut self) -> Option<&mut Register> {
        match self {
            Self::Branch(register, _) | Self::Switch(register, _) => Some(register),
            Self::Jump(_) | Self::Return | Self::Exit => None,
        }
    }

    pub fn successors(&self) -> &[BlockId] {
        match self {
            Self::Jump(target) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
            Self::Switch(_, targets) => targets,
            Self::Return | Self::Exit => &[],
        }
    }

    pub fn successors_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::Jump(target) => std::slice::from_mut(target),
            Self::Branch(_, targets) => targets,
            Self::Switch(_, targets) => targets,
            Self::Return | Self::Exit => &mut [],
        }
    }
}
