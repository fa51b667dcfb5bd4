//! Black-box tests of the software GPU. No kernel here comes from our own compiler.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod families;
mod faults;
mod host_memory;
mod isolated;
mod launch;
mod loader;
mod native;
mod profiles;
mod streams;
mod strictness;
mod workgroups;
