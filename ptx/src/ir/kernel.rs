//! Entry points, as the host sees them.

use ptx_parser::limits;
use serde::{Deserialize, Serialize};

use super::MAX_THREADS;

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
