//! The meaning of PTX: a typed IR, the passes over it, and its translation to LLVM IR.
//!
//! ```text
//! syntax tree ── lower ──► ir::Module ── passes ──► ir::Module ── emit ──► LLVM IR
//! ```
//!
//! A whole program is lowered once, and goes through [`passes::prepare_program`]. To compile a
//! kernel, take [`ir::Module::with_kernels`], run a [`passes::Pipeline`] on it and emit the result.
//! An [`Outline`] gives the same from a program whose bodies have not been read. This crate does no
//! I/O and knows neither HIP nor the driver API.
//!
//! Each module uses only those in the rows below its own:
//!
//! | Module | Job |
//! |---|---|
//! | `outline` | Lowers a program body by body, as kernels reach them |
//! | `lower` | Resolves names, and decodes instructions |
//! | [`passes`], [`emit`] | Rewrite the IR, and turn the result into LLVM IR |
//! | `lockstep` | Finds the code that lanes cannot run with one program counter |
//! | `analysis`, `undefined` | Calls, control flow and the contents of registers; names without a definition |
//! | [`runtime`] | What kernels share with the driver for `printf`, `malloc` and faults |
//! | [`ir`] | The IR, its printer and its verifier |
//! | [`texture`], `error` | The descriptors of textures and surfaces; the kinds of failure |

mod analysis;
pub mod emit;
mod error;
pub mod ir;
mod lockstep;
mod lower;
mod outline;
pub mod passes;
pub mod runtime;
pub mod texture;
mod undefined;

pub use error::{Error, Result};
pub use lower::lower;
pub use outline::Outline;
pub use undefined::undefined_symbols;
