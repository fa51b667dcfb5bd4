//! The passes that fit PTX's choice of `.ftz` for each instruction to a wave's one mode.

pub mod choose_float_mode;
pub mod expand_flushes;
