//! The built tracer, in front of our driver and of one that is written in C.

mod calls;
#[cfg(target_os = "linux")]
mod foreign;
mod modules;
mod support;
