//! What differs between operating systems.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod linux_stdout;

#[cfg(target_os = "linux")]
pub use {linux::*, linux_stdout::*};
