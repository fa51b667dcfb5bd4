//! What sets the families of GPUs apart, as data.
//!
//! An operation is written once, under the name that RDNA 3 has for it. Which operations a
//! processor has, and how it encodes them, is left to LLVM's disassembler.

mod spelling;

use llvm_zluda::Family;

pub use spelling::Spelling;

pub struct Architecture {
    pub spelling: Spelling,
    /// The lanes of a wave.
    pub lanes: usize,
    /// Part of a wave's vector registers are accumulators, with names of their own.
    pub has_accumulators: bool,
    /// The counter of vector loads counts stores too.
    pub counts_stores_as_loads: bool,
    /// An older 16-bit operation clears the high half of its register, which otherwise stays.
    pub clears_high_halves: bool,
    /// A kernel descriptor counts vector registers in blocks of this many.
    pub vgpr_granule: u32,
    /// The hardware sets scratch memory up. Otherwise a kernel does, from registers that it is given.
    pub architected_scratch: bool,
    /// `v0` starts with all three coordinates of a work-item. Otherwise each has a register.
    pub packed_workitem_ids: bool,
    /// The workgroup's coordinates are in the trap handler's registers, not after the kernel's own.
    pub architected_workgroup_ids: bool,
    /// MODE and the kernel descriptor have the bits IEEE and DX10_CLAMP.
    pub has_ieee_mode: bool,
    /// Below system scope, every atomic works on fine-grained memory.
    pub has_fine_grained_atomics: bool,
    /// Both halves of a wave hold all of a matrix product's factors, instead of half of them each.
    pub repeats_matrix_factors: bool,
    /// The rate of the real-time counter.
    pub real_time_khz: u32,
    /// The GPU is several dies, and a hardware register says which one a wave runs on.
    pub has_dies: bool,
    /// Matrix instructions take subnormal 16-bit floats for zeros, and give no subnormals.
    pub flushes_matrix_halves: bool,
}

const CDNA2: Architecture = Architecture {
    spelling: spelling::CDNA,
    lanes: 64,
    has_accumulators: true,
    counts_stores_as_loads: true,
    clears_high_halves: true,
    packed_workitem_ids: true,
    real_time_khz: 25_000,
    flushes_matrix_halves: true,
    ..RDNA1_AND_2
};

const CDNA3: Architecture = Architecture {
    architected_scratch: true,
    has_fine_grained_atomics: true,
    real_time_khz: 100_000,
    has_dies: true,
    flushes_matrix_halves: false,
    ..CDNA2
};

const RDNA1_AND_2: Architecture = Architecture {
    spelling: spelling::RDNA1_AND_2,
    lanes: 32,
    has_accumulators: false,
    counts_stores_as_loads: false,
    clears_high_halves: false,
    vgpr_granule: 8,
    architected_scratch: false,
    packed_workitem_ids: false,
    architected_workgroup_ids: false,
    has_ieee_mode: true,
    has_fine_grained_atomics: false,
    repeats_matrix_factors: false,
    real_time_khz: 100_000,
    has_dies: false,
    flushes_matrix_halves: false,
};

const RDNA3: Architecture = Architecture {
    spelling: spelling::RDNA3,
    architected_scratch: true,
    packed_workitem_ids: true,
    repeats_matrix_factors: true,
    ..RDNA1_AND_2
};

const RDNA4: Architecture = Architecture {
    spelling: spelling::RDNA4,
    architected_workgroup_ids: true,
    has_ieee_mode: false,
    has_fine_grained_atomics: true,
    repeats_matrix_factors: false,
    ..RDNA3
};

impl Architecture {
    /// `None` for a family whose code the software GPU cannot run.
    pub fn of(family: Family) -> Option<&'static Self> {
        match family {
            Family::Rdna1 | Family::Rdna2 => Some(&RDNA1_AND_2),
            Family::Rdna3 => Some(&RDNA3),
            Family::Rdna4 => Some(&RDNA4),
            Family::Cdna2 => Some(&CDNA2),
            Family::Cdna3 => Some(&CDNA3),
            Family::Vega | Family::Cdna1 => None,
        }
    }
}
