//! What the driver tells people and programs, beyond the results of their calls.

pub mod demangle;
pub mod error_log;
pub mod jit;
pub mod kept_code;
pub mod launch_log;
pub mod logging;
pub mod profiler;
pub mod progress;
