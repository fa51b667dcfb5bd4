//! The typed intermediate representation.
//!
//! # Semantics
//!
//! - A [`Module`] holds [`Variable`]s and [`Function`]s. Names are resolved to handles.
//! - A function's [`Body`] is a graph of [`Block`]s. Guards have become branches.
//! - [`Register`]s are scalar and mutable, as in PTX. Each starts as zero.
//! - An [`Instruction`] reads all its operands, applies its [`Op`], then writes its results.
//!   [`Op::signature`] gives the type of each. A register of another type of the same width is
//!   reinterpreted; every change of width is an instruction of its own.
//! - An integer used as a [`Type::Pointer`] is an address in that space, and the reverse.
//! - Operations are total. Where PTX leaves a result unspecified, some value comes out and nothing
//!   else is disturbed.
//!
//! [`verify`] checks what can be checked of this, and `Display` prints a module.

mod arena;
mod builder;
mod deferred;
mod function;
mod instruction;
mod kernel;
mod module;
mod op;
mod print;
mod reach;
mod sparse_bytes;
mod types;
mod unit;
mod verify;
mod warp_layout;

pub use arena::{Arena, Id, SharedArena};
pub(crate) use builder::Builder;
pub use deferred::{Declaration, Deferred, Meaning};
pub use function::*;
pub use instruction::*;
pub use kernel::*;
pub use module::*;
pub use op::*;
pub use sparse_bytes::{Run, SparseBytes};
pub use types::*;
pub(crate) use unit::Reference;
pub use unit::{Item, LinkSymbol, Linkage, Unit};
pub use verify::verify;
pub use warp_layout::{MAX_THREADS, WARP_LANES, WarpLayout};
