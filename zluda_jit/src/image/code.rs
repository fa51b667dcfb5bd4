//! The forms of code that an image can hold, and the NVIDIA GPUs they are meant for.

use std::{cmp::Reverse, fmt};

use object::{
    LittleEndian as LE,
    elf::{FileHeader64, Machine},
    read::elf::FileHeader,
};

use super::ImageError;

/// The compute capability that the driver reports.
const REPORTED: u32 = 80;

pub(super) const ELF_HEADER_BYTES: usize = size_of::<FileHeader64<LE>>();
const EM_CUDA: Machine = Machine(190);
/// From this ABI version on, a cubin's architecture is the second byte of its flags, not the first.
const ELFABIVERSION_CUDA_V2: u8 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Ptx(Architecture),
    Cubin(Architecture),
    LinkTimeIr(Architecture),
    Unknown { kind: u16 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Architecture {
    /// 80 for `sm_80`.
    pub number: u32,
    pub portability: Portability,
}

/// Which GPUs may run code, from the most to the fewest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Portability {
    /// `sm_90`
    Forward,
    /// `sm_100f`
    Family,
    /// `sm_90a`
    Exact,
}

impl Architecture {
    /// A key that is least for the PTX that suits us best.
    ///
    /// That is the PTX which a GPU of the reported capability would get, as the host code expects
    /// it. Failing that, it is the one least likely to use what AMD's GPUs lack.
    pub(super) fn preference(self) -> impl Ord {
        let excess = self.number.saturating_sub(REPORTED);
        (self.portability, excess, Reverse(self.number))
    }
}

/// Says what an ELF file is, from its header.
pub(super) fn refuse_elf(bytes: &[u8]) -> ImageError {
    let Some(header) = cubin_header(bytes) else {
        return ImageError::NotAModule("an ELF file of another kind");
    };
    let [first, second, ..] = header.e_flags(LE).0.to_le_bytes();
    let is_new = header.e_ident.abi_version >= ELFABIVERSION_CUDA_V2;
    ImageError::NoPtx(vec![Code::Cubin(Architecture {
        number: u32::from(if is_new { second } else { first }),
        portability: Portability::Forward,
    })])
}

pub(super) fn cubin_header(bytes: &[u8]) -> Option<&FileHeader64<LE>> {
    let header = FileHeader64::<LE>::parse(bytes).ok()?;
    (header.e_machine(LE) == EM_CUDA).then_some(header)
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ptx(architecture) => write!(f, "PTX for {architecture}"),
            Self::Cubin(architecture) => write!(f, "machine code for {architecture}"),
            Self::LinkTimeIr(architecture) => write!(f, "link-time IR for {architecture}"),
            Self::Unknown { kind } => write!(f, "an entry of unknown kind {kind}"),
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let suffix = match self.portability {
            Portability::Forward => "",
            Portability::Family => "f",
            Portability::Exact => "a",
        };
        write!(f, "sm_{}{suffix}", self.number)
    }
}
