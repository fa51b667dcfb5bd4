//! What can be read off a code object without running it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use llvm_zluda::{KernelResources, Target};

use crate::toolchain::{llvm_tool, read};

pub struct Code {
    pub vgprs: u32,
    /// The waves that one SIMD can hold.
    pub occupancy: u32,
    /// Registers of either kind that were spilled.
    pub spills: u32,
    pub scratch_bytes: u32,
    /// Instructions that access memory without knowing its kind.
    pub flat_accesses: usize,
}

impl Code {
    /// Of the one kernel in a file, for blocks of `threads`.
    pub fn read(path: &Path, target: &Target, threads: u32) -> Result<Self> {
        let kernel = llvm_zluda::kernel_resources(&fs::read(path)?)?.pop();
        let kernel = kernel.context("the code object has no kernel")?;
        let assembly = read(llvm_tool("llvm-objdump").arg("-d").arg(path))?;
        let is_flat = |line: &&str| line.trim_start().starts_with("flat_");
        Ok(Self {
            vgprs: kernel.vgprs,
            occupancy: occupancy(&kernel, target, threads),
            spills: kernel.vgpr_spills + kernel.sgpr_spills,
            scratch_bytes: kernel.scratch_bytes,
            flat_accesses: assembly.lines().filter(is_flat).count(),
        })
    }
}

fn occupancy(kernel: &KernelResources, target: &Target, threads: u32) -> u32 {
    let limits = &target.multiprocessor;
    let allocated = kernel.vgprs.max(1).next_multiple_of(limits.vgpr_granule);
    let by_shared = (limits.lds_bytes.checked_div(kernel.lds_bytes))
        .map(|blocks| (blocks * threads.div_ceil(target.wave_size)).div_ceil(limits.simds));
    (limits.vgprs_per_simd / allocated)
        .min(by_shared.unwrap_or(u32::MAX))
        .min(limits.waves_per_simd)
}
