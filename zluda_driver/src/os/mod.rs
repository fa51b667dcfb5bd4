//! What differs between operating systems.

mod descriptor;
pub use descriptor::*;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod linux_stdout;

#[cfg(target_os = "linux")]
pub use {linux::*, linux_stdout::*};
