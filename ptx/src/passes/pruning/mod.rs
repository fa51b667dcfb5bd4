//! The passes that drop what no kernel needs, and refuse what is left and cannot run.

pub mod refuse_unsupported;
pub mod remove_dead_blocks;
pub mod remove_dead_code;
pub mod remove_unreachable;
