//! Functions, their blocks and their instructions.

use ptx_parser::{Span, limits};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Arena, Id, Layout, MAX_THREADS, Op, Type, VariableId};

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
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prototype {
    pub returns: Vec<u64>,
    pub params: Vec<u64>,
}

impl Prototype {
    /// Whether the last parameter is an array without a size, which takes any argument or none.
    pub fn is_variadic(&self) -> bool {
        self.params.last() == Some(&0)
    }
}

/// CUDA's limit on a kernel's parameter buffer.
pub const MAX_PARAM_BYTES: u64 = limits::KERNEL_PARAMETERS.most;

/// What the host must know to launch an entry point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    pub params: Vec<KernelParam>,
    /// From `.maxntid`, which bounds only the product of the block's sides.
    pub max_threads: Option<u32>,
    /// From `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    /// Whether the last parameter is ours, for the workspace of a cooperative launch.
    pub takes_grid_workspace: bool,
    /// The arguments that the code takes to lead into the device's own memory.
    pub atomic_pointers: Vec<ArgumentPointer>,
}

/// Where a pointer lies among a kernel's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArgumentPointer {
    pub param: u32,
    pub offset: u32,
}

impl Kernel {
    pub fn required_threads(&self) -> Option<u32> {
        let sides = self.required_block?;
        Some(sides.into_iter().fold(1, u32::saturating_mul))
    }

    /// The most threads that the PTX allows a block.
    pub fn thread_limit(&self) -> u32 {
        let declared = self.required_threads().or(self.max_threads);
        declared.unwrap_or(MAX_THREADS).clamp(1, MAX_THREADS)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelParam {
    /// The place in CUDA's parameter buffer.
    pub offset: u32,
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Where a device function finds its arguments. Kernels have [`Symbol::KernelParam`] instead.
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

pub type Results = SmallVec<[Register; 4]>;
pub type Operands = SmallVec<[Operand; 3]>;

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub results: Results,
    pub operands: Operands,
    /// From `.ftz`: subnormal operands and results of this type count as zeros of their sign.
    pub flush: Option<Type>,
    /// The PTX instruction that this one stems from.
    pub span: Span,
}

impl Instruction {
    pub fn new(
        span: Span,
        op: Op,
        results: impl IntoIterator<Item = Register>,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Self {
        Self {
            op,
            results: results.into_iter().collect(),
            operands: operands.into_iter().collect(),
            flush: None,
            span,
        }
    }

    pub fn registers_read(&self) -> impl Iterator<Item = Register> {
        self.operands.iter().filter_map(Operand::register)
    }

    pub fn registers_read_mut(&mut self) -> impl Iterator<Item = &mut Register> {
        self.operands
            .iter_mut()
            .filter_map(|operand| match operand {
                Operand::Register(register) | Operand::Displaced(register, _) => Some(register),
                Operand::Immediate(_) | Operand::Address(..) => None,
            })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    /// The bits of a constant of the type that is expected here, extended with zeros.
    Immediate(u64),
    /// A register plus a number of bytes, where a pointer is expected.
    Displaced(Register, i64),
    /// A symbol's address plus a number of bytes. It is a generic address only where a generic
    /// pointer is expected.
    Address(Symbol, i64),
}

impl Operand {
    pub fn register(&self) -> Option<Register> {
        match self {
            Self::Register(register) | Self::Displaced(register, _) => Some(*register),
            Self::Immediate(_) | Self::Address(..) => None,
        }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Variable(VariableId),
    Local(LocalId),
    /// An index into [`Kernel::params`].
    KernelParam(u32),
}
