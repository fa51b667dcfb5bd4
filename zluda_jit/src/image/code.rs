//! The forms of code that an image can hold, and the NVIDIA GPUs they are meant for.

use std::{cmp::Reverse, fmt};

/// The compute capability that the driver reports.
const REPORTED: u32 = 80;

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
