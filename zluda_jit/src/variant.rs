//! The forms that one kernel is compiled in. A launch chooses, and most only ever need the default.
//!
//! PTX seldom bounds a block, and the waves of 1,024 threads must fit one multiprocessor, which caps
//! their registers. A kernel that spills under that cap is compiled again for the blocks that it gets.

use llvm_zluda::Target;
use ptx::{ir, passes::Pipeline};

use crate::CompiledKernel;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub blocks: Blocks,
    /// Whether atomics work on any memory. Otherwise the [`CompiledKernel::atomic_pointers`] must lead
    /// into the device's own.
    pub any_memory: bool,
}

/// The blocks that code is good for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Blocks {
    /// All that the PTX allows.
    #[default]
    Any,
    UpTo256,
    UpTo512,
    UpTo768,
}

impl Variant {
    pub const COUNT: usize = 2 * Blocks::ALL.len();

    /// Below [`Self::COUNT`].
    pub fn index(self) -> usize {
        2 * self.blocks as usize + usize::from(self.any_memory)
    }

    pub(crate) fn narrow(self, pipeline: Pipeline) -> Pipeline {
        match self.any_memory {
            true => pipeline.for_any_memory(),
            false => pipeline,
        }
    }

    /// This comes after the passes, so that all variants take the same arguments and the same lanes.
    pub(crate) fn bound_blocks(self, unit: &mut ir::Module) {
        let functions = unit.functions.iter_mut();
        for kernel in functions.filter_map(|(_, function)| function.kernel.as_mut()) {
            kernel.max_threads = Some(kernel.thread_limit().min(self.blocks.bound()));
        }
    }
}

impl Blocks {
    const ALL: [Self; 4] = [Self::UpTo256, Self::UpTo512, Self::UpTo768, Self::Any];

    /// The best for a block of so many threads. `general` is the code of the default variant.
    pub fn best(general: &CompiledKernel, target: &Target, threads: u32) -> Self {
        if general.resources().vgpr_spills == 0 {
            return Self::Any;
        }
        // Of those with the most registers this is the last, which serves most blocks.
        let fitting = Self::ALL.into_iter().filter(|it| it.bound() >= threads);
        let best = fitting.max_by_key(|it| it.vgpr_limit(general, target));
        best.unwrap_or_default()
    }

    /// The most vector registers that the code can have.
    pub fn vgpr_limit(self, general: &CompiledKernel, target: &Target) -> u32 {
        let threads = self.bound().min(general.max_threads());
        target.vgpr_limit(threads * general.lanes_per_thread())
    }

    fn bound(self) -> u32 {
        match self {
            Self::UpTo256 => 256,
            Self::UpTo512 => 512,
            Self::UpTo768 => 768,
            Self::Any => ir::MAX_THREADS,
        }
    }
}
