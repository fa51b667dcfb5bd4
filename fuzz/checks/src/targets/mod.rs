//! One module for each fuzzer, named as that is.

pub mod archive;
pub mod cache_entry;
pub mod code_object;
pub mod cubin;
pub mod fat_binary;
mod image;
pub mod linker_output;
pub mod ptx;
