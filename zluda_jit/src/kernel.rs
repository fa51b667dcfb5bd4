//! Kernels, as declared and as compiled.

use std::{
    ffi::{CStr, CString},
    sync::Arc,
};

use llvm_zluda::KernelResources;
use ptx::{
    ir,
    runtime::{self, Services},
};

use crate::{Error, variable::VariableIndices};

/// What is known of a kernel without compiling it.
#[derive(Debug, Clone)]
pub struct Kernel {
    pub name: String,
    pub params: Vec<Param>,
    /// The size of CUDA's parameter buffer.
    pub param_bytes: u32,
    /// From `.maxntid`.
    pub max_threads: Option<u32>,
    /// From `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    pub(crate) id: ir::FunctionId,
}

/// A parameter's place in CUDA's parameter buffer, which is also its place among the arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Param {
    pub offset: u32,
    pub size: u32,
}

impl Kernel {
    pub(crate) fn describe((id, function): (ir::FunctionId, &ir::Function)) -> Option<Self> {
        let kernel = function
            .kernel
            .as_ref()
            .filter(|_| function.body.is_some())?;
        let params = kernel.params.iter();
        Some(Self {
            name: function.name.clone(),
            params: params
                .map(|&ir::KernelParam { offset, size, .. }| Param { offset, size })
                .collect(),
            param_bytes: kernel
                .params
                .last()
                .map_or(0, |last| last.offset + last.size),
            max_threads: kernel.max_threads,
            required_block: kernel.required_block,
            id,
        })
    }
}

/// A kernel's machine code, not yet bound to any context's variables.
#[derive(Debug)]
pub struct CompiledKernel {
    symbol: CString,
    object: Vec<u8>,
    resources: KernelResources,
    needs: Needs,
    variable_indices: Arc<VariableIndices>,
}

/// What a kernel must be given beside the program's arguments.
#[derive(Debug)]
pub(crate) struct Needs {
    services: Option<Services>,
    grid_workspace: bool,
}

impl Needs {
    /// For one kernel's unit, after its passes.
    pub fn of(unit: &ir::Module) -> Self {
        let mut kernels = unit
            .functions
            .iter()
            .filter_map(|(_, function)| function.kernel.as_ref());
        Self {
            services: Services::used_by(unit),
            grid_workspace: kernels.any(|kernel| kernel.takes_grid_workspace),
        }
    }
}

impl CompiledKernel {
    pub(crate) fn new(
        name: &str,
        object: Vec<u8>,
        needs: Needs,
        variable_indices: Arc<VariableIndices>,
    ) -> Result<Self, Error> {
        let kernels = llvm_zluda::kernel_resources(&object).map_err(Error::compiler)?;
        let resources = kernels.into_iter().find(|kernel| kernel.name == name);
        Ok(Self {
            symbol: CString::new(name).map_err(Error::compiler)?,
            resources: resources
                .ok_or_else(|| Error::compiler(format!("LLVM left out `{name}`")))?,
            object,
            needs,
            variable_indices,
        })
    }

    /// The kernel's name in the code object.
    pub fn symbol(&self) -> &CStr {
        &self.symbol
    }

    pub fn resources(&self) -> &KernelResources {
        &self.resources
    }

    /// What the kernel uses of a [`runtime::Block`], if it needs one.
    pub fn services(&self) -> Option<Services> {
        self.needs.services
    }

    /// Whether the kernel takes one more argument: the address of a cooperative launch's workspace.
    pub fn takes_grid_workspace(&self) -> bool {
        self.needs.grid_workspace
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
                .variable_indices
                .get(&ptx::emit::variable_index(symbol)?)?;
            variable_addresses.get(*index).copied()
        };
        llvm_zluda::link(&self.object, address_of).map_err(Error::compiler)
    }
}
