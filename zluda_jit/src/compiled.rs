//! Kernels as they are compiled, and the form in which the cache holds them.

use std::{
    ffi::{CStr, CString},
    time::{Duration, Instant},
};

use llvm_zluda::KernelResources;
use ptx::{
    ir::{self, ArgumentPointer},
    runtime::{self, Services},
};
use serde::{Deserialize, Serialize};

use crate::{Error, Kernel, variable::VariableIndices};

/// A kernel's machine code, not yet bound to any context's variables.
#[derive(Debug)]
pub struct CompiledKernel {
    symbol: CString,
    object: Vec<u8>,
    resources: KernelResources,
    needs: Needs,
    origin: Origin,
}

/// How a kernel came to this process. It tells apart the copies of one kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    start: Instant,
    pub duration: Duration,
    pub was_cached: bool,
}

impl Origin {
    /// For a kernel that has just been found or compiled.
    pub(crate) fn since(start: Instant, was_cached: bool) -> Self {
        Self {
            start,
            duration: start.elapsed(),
            was_cached,
        }
    }
}

/// What a kernel must be given beside the program's arguments.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Needs {
    /// Those that the kernel reaches.
    variables: VariableIndices,
    services: Option<Services>,
    grid_workspace: bool,
    atomic_pointers: Vec<ArgumentPointer>,
    lanes_per_thread: u32,
}

impl Needs {
    /// For one kernel's unit, after its passes.
    pub fn of(unit: &ir::Module, owned: &VariableIndices) -> Self {
        let variables = unit.variables.iter().map(|(id, _)| id.index());
        let kernel = unit.kernels().next();
        Self {
            variables: variables
                .filter_map(|id| Some((id, *owned.get(&id)?)))
                .collect(),
            services: Services::used_by(unit),
            grid_workspace: kernel.is_some_and(|kernel| kernel.takes_grid_workspace),
            atomic_pointers: kernel.map_or(Vec::new(), |kernel| kernel.atomic_pointers.clone()),
            lanes_per_thread: unit.warps.lanes_per_thread(),
        }
    }

    /// Whether the compiler could have said this of `kernel`. A launch relies on it.
    fn suit(&self, kernel: &Kernel) -> bool {
        let is_within_param = |pointer: &ArgumentPointer| {
            let param = kernel.params.get(pointer.param as usize);
            let room = param.and_then(|param| param.size.checked_sub(pointer.offset));
            room.is_some_and(|room| room as usize >= size_of::<u64>())
        };
        matches!(self.lanes_per_thread, 1 | 2) && self.atomic_pointers.iter().all(is_within_param)
    }
}

impl CompiledKernel {
    pub(crate) fn new(
        name: &str,
        object: Vec<u8>,
        needs: Needs,
        origin: Origin,
    ) -> Result<Self, Error> {
        let kernels = llvm_zluda::kernel_resources(&object).map_err(Error::compiler)?;
        let resources = kernels.into_iter().find(|kernel| kernel.name == name);
        Ok(Self {
            symbol: CString::new(name).map_err(Error::compiler)?,
            resources: resources
                .ok_or_else(|| Error::compiler(format!("LLVM left out `{name}`")))?,
            object,
            needs,
            origin,
        })
    }

    /// The needs in MessagePack, and then the object.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = rmp_serde::to_vec(&self.needs).map_err(Error::compiler)?;
        bytes.extend(&self.object);
        Ok(bytes)
    }

    /// Reads what [`Self::to_bytes`] gave for `kernel`.
    pub fn from_bytes(kernel: &Kernel, mut bytes: &[u8]) -> Option<Self> {
        /// Each level takes stack, on the program's own thread.
        const MAX_NESTING: usize = 8;
        let start = Instant::now();
        let mut reader = rmp_serde::Deserializer::new(&mut bytes);
        reader.set_max_depth(MAX_NESTING);
        let needs = Needs::deserialize(&mut reader).ok();
        let needs = needs.filter(|needs| needs.suit(kernel))?;
        let origin = Origin::since(start, true);
        Self::new(&kernel.name, bytes.to_vec(), needs, origin).ok()
    }

    pub(crate) fn object(&self) -> &[u8] {
        &self.object
    }

    /// The kernel's name in the code object.
    pub fn symbol(&self) -> &CStr {
        &self.symbol
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn resources(&self) -> &KernelResources {
        &self.resources
    }

    /// How many times as wide as the block its workgroup must be: 2 if each warp needs a wave of 64
    /// lanes to itself, and otherwise 1.
    pub fn lanes_per_thread(&self) -> u32 {
        self.needs.lanes_per_thread
    }

    /// The largest block that the code is good for.
    pub fn max_threads(&self) -> u32 {
        self.resources.max_threads / self.lanes_per_thread()
    }

    /// What the kernel uses of a [`runtime::Block`], if it needs one.
    pub fn services(&self) -> Option<Services> {
        self.needs.services
    }

    /// Whether the kernel takes one more argument: the address of a cooperative launch's workspace.
    pub fn takes_grid_workspace(&self) -> bool {
        self.needs.grid_workspace
    }

    /// The arguments that must lead into the device's own coarse-grained memory, or else an atomic
    /// would be lost. A launch with others needs [`Variant::any_memory`](crate::Variant::any_memory).
    pub fn atomic_pointers(&self) -> &[ArgumentPointer] {
        &self.needs.atomic_pointers
    }

    /// Makes a code object that HIP can load. The addresses are those of
    /// [`Module::variables`](crate::Module::variables), in order, and that of the block that
    /// [`Self::services`] asks for.
    pub fn link(&self, variable_addresses: &[u64], block: Option<u64>) -> Result<Vec<u8>, Error> {
        let address_of = |symbol: &str| {
            if symbol == runtime::SYMBOL {
                return block;
            }
            let index = self
                .needs
                .variables
                .get(&ptx::emit::variable_index(symbol)?)?;
            variable_addresses.get(*index).copied()
        };
        llvm_zluda::link(&self.object, address_of).map_err(Error::compiler)
    }
}
