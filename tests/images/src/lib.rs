//! Writes fat binaries, cubins and archives for tests, from the description of their formats.
//!
//! It shares no code with the product's readers.

mod archive;
mod container;
mod elf;

pub use archive::*;
pub use container::*;
pub use elf::*;

pub fn put(bytes: &mut [u8], offset: usize, value: &[u8]) {
    bytes[offset..][..value.len()].copy_from_slice(value);
}
