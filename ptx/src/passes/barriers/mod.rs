//! The passes that take PTX's numbered barriers to the hardware's one.

pub mod expand_barriers;
pub mod find_quiet_barriers;
pub mod simplify_barriers;
