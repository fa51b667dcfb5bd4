//! The GPUs that we know. No other crate tests a GPU's name: each asks a [`Target`] for its
//! [`Family`] or for a property.
//!
//! This stands apart from `llvm_zluda` so that finding the GPUs needs no LLVM.

mod id;
pub mod probe;
mod table;

use std::ffi::CStr;

pub use id::{TargetId, UnknownTarget};

pub const TRIPLE: &CStr = c"amdgcn-amd-amdhsa";

/// One GPU processor, as LLVM's `AMDGPUUsage` names it.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Target {
    pub name: &'static str,
    pub family: Family,
    /// `EF_AMDGPU_MACH`, in a code object's ELF flags.
    pub elf_machine: u8,
    /// Part of an APU, with no memory of its own.
    pub is_integrated: bool,
    /// The lanes of a wave in the code that we generate.
    pub wave_size: u32,
    /// The local data share that one workgroup can have.
    pub lds_bytes: u32,
    /// The most scratch memory that one lane can have.
    pub scratch_bytes: u32,
    /// The rate of the counter that runs alike whatever the shaders' clock does.
    pub real_time_megahertz: u32,
    /// Has instructions for the dot products of bytes and of nibbles.
    pub has_dot_products: bool,
    /// An instruction can read a transcendental one's result too early, unless the code waits.
    pub has_transcendental_hazard: bool,
    pub multiprocessor: Multiprocessor,
}

/// Processors that share their encodings, their ABI and their memory model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Vega,
    Cdna1,
    Cdna2,
    /// With CDNA 4.
    Cdna3,
    Rdna1,
    Rdna2,
    /// With RDNA 3.5.
    Rdna3,
    Rdna4,
}

impl Family {
    pub fn is_rdna(self) -> bool {
        matches!(self, Self::Rdna1 | Self::Rdna2 | Self::Rdna3 | Self::Rdna4)
    }
}

/// What the workgroups that run side by side have to share: a WGP on RDNA, a CU on the others.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Multiprocessor {
    pub simds: u32,
    pub waves_per_simd: u32,
    /// Whole vector registers, each with a value for every lane.
    pub vgprs_per_simd: u32,
    /// A wave's vector registers are allocated in multiples of this.
    pub vgpr_granule: u32,
    pub lds_bytes: u32,
    pub workgroups: u32,
}

impl Target {
    /// The name of the GPU to simulate and to compile for, where nothing says which.
    pub const DEFAULT: &str = "gfx1100";

    pub fn all() -> impl Iterator<Item = &'static Target> {
        table::TARGETS.iter()
    }

    /// Looks up a processor, by its name or by its [`TargetId`].
    ///
    /// The settings after the name select nothing: our code objects run under any of them.
    pub fn find(id: &str) -> Result<&'static Target, UnknownTarget> {
        let found = TargetId::parse(id).map(|id| id.target);
        found.ok_or_else(|| UnknownTarget(id.to_owned()))
    }

    /// The most vector registers that a wave can have, if its workgroup of so many lanes is to fit.
    pub fn vgpr_limit(&self, lanes: u32) -> u32 {
        let limits = &self.multiprocessor;
        let waves = lanes.div_ceil(self.wave_size).div_ceil(limits.simds).max(1);
        let addressable = match self.family {
            Family::Cdna2 | Family::Cdna3 => 512,
            _ => 256,
        };
        (limits.vgprs_per_simd / waves / limits.vgpr_granule * limits.vgpr_granule).min(addressable)
    }

    /// The step of the real-time counter.
    pub fn nanoseconds_per_tick(&self) -> u32 {
        1000 / self.real_time_megahertz
    }

    /// LLVM's subtarget features.
    pub fn features(&self) -> String {
        format!("+wavefrontsize{}", self.wave_size)
    }
}
