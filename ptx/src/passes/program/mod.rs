//! The passes that see all of a program's kernels at once, when it is loaded.

pub mod link;
pub mod resolve_function_pointers;
