//! The table of processors that the software GPU can be.

#[derive(Debug)]
pub struct Processor {
    pub name: &'static str,
    /// `EF_AMDGPU_MACH`, in a code object's ELF flags.
    pub elf_machine: u32,
    pub version: (i32, i32),
    /// A kernel descriptor counts vector registers in blocks of this many.
    pub vgpr_granule: u32,
    pub lds_bytes: u32,
    /// What the workgroups on one WGP share.
    pub multiprocessor_lds_bytes: u32,
    pub multiprocessor_waves: u32,
    /// The most scratch memory that a lane can have.
    pub scratch_bytes: u32,
}

static PROCESSORS: [Processor; 1] = [Processor {
    name: "gfx1100",
    elf_machine: 0x41,
    version: (11, 0),
    vgpr_granule: 8,
    lds_bytes: 64 << 10,
    multiprocessor_lds_bytes: 128 << 10,
    multiprocessor_waves: 64,
    // A wave's size is a 15-bit count of 256 bytes.
    scratch_bytes: 0x7fff * 256 / 32,
}];

impl Processor {
    /// Few, since programs that size their work by this number then finish sooner.
    pub const MULTIPROCESSORS: u32 = 8;
    pub const MAX_WORKGROUP_SIZE: u32 = 1024;

    pub fn all() -> &'static [Self] {
        &PROCESSORS
    }
}
