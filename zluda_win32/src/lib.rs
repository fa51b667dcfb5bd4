//! Safe forms of the Windows calls that several crates need. Elsewhere this crate is empty.

#![cfg(windows)]

mod module;
mod text;

pub use module::{Module, system_folder};
pub use text::{from_narrow, from_wide_call, to_narrow, to_wide};
