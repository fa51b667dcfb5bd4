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

pub mod emit;
mod error;
pub mod ir;
mod lockstep;
mod lower;
pub mod passes;
pub mod runtime;
pub mod texture;
mod undefined;

pub use error::{Error, Result};
pub use lower::{Outline, lower};
pub use undefined::undefined_symbols;
