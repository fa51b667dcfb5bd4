//! Kernels as they are declared.

use ptx::ir;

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
