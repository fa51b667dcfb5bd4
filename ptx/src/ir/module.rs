//! Modules and their variables.

use ptx_parser::{Diagnostic, Span};
use zluda_target::Family;

use super::{
    Body, Function, FunctionId, Id, Instruction, Kernel, Layout, SharedArena, Space, SparseBytes,
    Subnormals, WarpLayout,
};
use crate::texture::Usage;

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The architecture that the PTX was written for: 80 for `sm_80`.
    pub target: u32,
    /// Tells this program from others, and is the same in every run: a hash of its text.
    pub identity: u64,
    /// What the hardware does with f32 subnormals while this module's kernels run.
    pub f32_subnormals: Subnormals,
    /// The [`Pipeline`](crate::passes::Pipeline) chooses this for its GPU.
    pub warps: WarpLayout,
    /// Whether `insert_probes` has run. The accesses of matrices get theirs as they are emitted.
    pub has_probes: bool,
    /// Whether the code is to have a line table.
    pub has_lines: bool,
    /// That GPU's. Without one, no pass uses what only some GPUs have.
    pub family: Option<Family>,
    /// Whether no barrier has a write to global memory to make visible.
    pub has_quiet_barriers: bool,
    pub variables: SharedArena<Variable>,
    pub functions: SharedArena<Function>,
    /// The translation units, until they are linked.
    pub units: Vec<super::Unit>,
    /// For the units that have skipped bodies, until an [`Outline`](crate::Outline) takes it.
    pub deferred: Vec<super::Deferred>,
}

impl Module {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let bodies = self
            .functions
            .iter()
            .filter_map(|(_, function)| function.body.as_ref());
        bodies.flat_map(Body::instructions)
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        let functions = self.functions.iter();
        functions.filter_map(|(_, function)| function.kernel.as_ref())
    }

    /// The shape of a block, if all kernels require the same.
    pub fn block_shape(&self) -> Option<[u32; 3]> {
        let mut shapes = self.kernels().map(|kernel| kernel.required_block);
        let first = shapes.next()?;
        first.filter(|_| shapes.all(|shape| shape == first))
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Body> {
        let functions = self.functions.iter_mut();
        functions.filter_map(|(_, function)| function.body.as_mut())
    }
}

pub type VariableId = Id<Variable>;

/// An object in global, constant or shared memory, wherever it was declared.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Not unique: functions may each declare a variable of one name.
    pub name: String,
    pub span: Span,
    pub space: Space,
    pub layout: Layout,
    pub managed: bool,
    /// Present if this is a `.texref` or `.surfref`, which holds a descriptor.
    pub reference: Option<Usage>,
    pub definition: Definition,
}

impl Variable {
    /// One that a pass adds to shared memory.
    pub(crate) fn shared(name: &str, layout: Layout, span: Span) -> Self {
        Self {
            name: name.to_owned(),
            span,
            space: Space::Shared,
            layout,
            managed: false,
            reference: None,
            definition: Definition::Defined(Initializer::default()),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// Defined here. Shared memory ignores the initializer.
    Defined(Initializer),
    /// Names the start of the shared memory that is sized at launch.
    DynamicShared,
    /// Declared `.extern` and defined nowhere.
    Undefined,
    /// Fails the kernels that reach it.
    Unsupported(Diagnostic),
}

/// The first contents of a variable.
#[derive(Clone, Debug, Default)]
pub struct Initializer {
    pub bytes: SparseBytes,
    /// In ascending order of offset.
    pub addresses: Vec<AddressInit>,
    /// The addresses of functions, until `resolve_function_pointers` writes them into `bytes`.
    pub functions: Vec<AddressInit<FunctionId>>,
}

/// Some or all bytes of a variable's or a function's address, inside an initializer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressInit<Target = VariableId> {
    pub offset: u64,
    pub target: Target,
    pub addend: i64,
    /// Which bytes of the little-endian address are stored: the first, and how many.
    pub first_byte: u8,
    pub len: u8,
}

impl AddressInit {
    pub fn is_whole(&self) -> bool {
        self.len == 8
    }
}
