//! From what a program hands the driver to code objects, one kernel at a time.
//!
//! [`Module::load`] reads an [`Image`] and checks its PTX. [`Module::compile`] compiles a kernel
//! when it is first needed, or finds it in the [`cache`], and [`CompiledKernel::link`] binds it to
//! the addresses of the module's variables. A [`Linker`] makes one image of many. This crate knows
//! neither HIP nor contexts.

pub mod cache;
mod compiled;
mod error;
mod file;
pub mod image;
mod kernel;
mod linker;
mod load;
mod module;
mod program;
mod source;
mod variable;
mod variant;

pub use compiled::{CompiledKernel, Origin};
pub use error::{Error, ErrorKind};
pub use file::{ReadError, read_file, read_stream};
pub use image::Image;
pub use kernel::{Kernel, Param};
pub use linker::{Linked, Linker};
pub use load::{Checking, LoadOptions};
pub use module::{Emit, Module, Precompiled, PtxLine, Request, SourceLine, pass_names};
pub use ptx::ir::{ArgumentPointer, MAX_PARAM_BYTES};
pub use ptx::runtime;
pub use ptx::texture;
pub use variable::{AddressInit, Variable};
pub use variant::{Blocks, Variant};
