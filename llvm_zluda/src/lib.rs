//! LLVM IR to AMDGPU code objects. This crate knows nothing of PTX.
//!
//! [`compile`] turns a module into a relocatable object for a [`Target`]. [`kernel_resources`]
//! says what its kernels need, and [`link`] makes it a code object that HIP can load.
//! [`Disassembler`] turns machine code back into text, and [`lines_at`] into lines.

mod allowance;
mod compile;
mod disassembler;
mod lines;
mod link;
mod os;
mod resources;

pub use allowance::{Allowance, Overlapping};
pub use compile::{CompileError, Error, FLUSH_F32, OptLevel, Output, compile};
pub use disassembler::Disassembler;
pub use lines::{LinesError, have_same_code, lines_at};
pub use link::{LinkError, link};
pub use os::LoadError;
pub use resources::{KernelResources, MetadataError, kernel_resources};
pub use zluda_target::{Family, Target, TargetId, probe};

/// The version of the LLVM that is linked in.
pub const LLVM_VERSION: &str = env!("LLVM_VERSION");

/// Where the build found that LLVM's tools. For tests: the product runs none of them.
pub const LLVM_BIN_DIR: &str = env!("LLVM_BIN_DIR");
