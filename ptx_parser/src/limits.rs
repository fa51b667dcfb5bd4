//! Every limit on PTX, for the parser and for the compiler above it. `docs/limits.md` states them.
//!
//! Each is checked before the work that it bounds is done.

use std::fmt;

/// The most of something that we accept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub most: u64,
    /// Absent for bytes.
    unit: Option<&'static str>,
    subject: &'static str,
}

/// Of all translation units together. Offsets into them fit a [`Span`](crate::Span).
pub const TEXT: Limit = bytes(256 << 20, "a module's PTX");
/// Of blocks, braces, expressions and an array's dimensions. It bounds the recursion of the parser,
/// and of whatever walks the tree.
pub const NESTING: Limit = count(64, "levels", "nesting");
/// As declared, with each element of a vector.
pub const REGISTERS: Limit = count(1 << 24, "registers", "a function");
/// In `.branchtargets`, and again for each `brx.idx` that names the list.
pub const BRANCH_TARGETS: Limit = count(1 << 20, "targets", "a function's branch tables");
/// LLVM keeps a list of all a kernel's parameters for each attribute that one of them is given.
pub const PARAMETERS: Limit = count(4096, "parameters", "a function");
/// LLVM inlines a chain of calls from its end, and optimises the result at each step.
pub const CALL_DEPTH: Limit = count(1024, "levels", "calls");

pub const VARIABLE: Limit = bytes(1 << 40, "a variable");
pub const ALIGNMENT: Limit = bytes(64 << 10, "an alignment");
/// CUDA's own.
pub const KERNEL_PARAMETERS: Limit = bytes(32764, "a kernel's parameters");
pub const CALL: Limit = bytes(64 << 10, "a call's arguments and results");
/// CUDA's own, for all of a thread's. LLVM adds them up, once it knows which are needed.
pub const LOCAL: Limit = bytes(512 << 10, "a local variable");
/// LLVM holds those that are needed against the GPU's memory, but its sum has only 32 bits.
pub const SHARED: Limit = bytes(16 << 20, "the shared variables that a kernel names");
/// Without a driver, initialised variables stand in the file, zeros and all.
pub const EMBEDDED: Limit = bytes(256 << 20, "the data in a code object");

/// What one pass may add where it turns an instruction into any number of them.
pub const EXPANSION: Limit = count(1 << 20, "instructions", "a kernel's expansion");
/// Of one function. It gets [`ANALYSIS_STEPS_PER_INSTRUCTION`] more for each instruction and block.
pub const ANALYSIS: Limit = count(1 << 23, "steps", "the analysis of nested control flow");
pub const ANALYSIS_STEPS_PER_INSTRUCTION: u64 = 64;

pub const fn bytes(most: u64, subject: &'static str) -> Limit {
    Limit {
        most,
        unit: None,
        subject,
    }
}

pub const fn count(most: u64, unit: &'static str, subject: &'static str) -> Limit {
    Limit {
        most,
        unit: Some(unit),
        subject,
    }
}

impl Limit {
    pub fn check(self, amount: u64) -> Result<(), Exceeded> {
        match amount <= self.most {
            true => Ok(()),
            false => Err(Exceeded(self)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this exceeds the limit of {0}")]
pub struct Exceeded(pub Limit);

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (amount, unit) = match self.unit {
            Some(unit) => (self.most, unit),
            None => {
                let power = (self.most.trailing_zeros() / 10).min(4);
                let unit = ["bytes", "KiB", "MiB", "GiB", "TiB"][power as usize];
                (self.most >> (10 * power), unit)
            }
        };
        write!(f, "{amount} {unit} for {}", self.subject)
    }
}
