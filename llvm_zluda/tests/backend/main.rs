//! Tests of the public interface. They share one binary, as each would hold a copy of LLVM.

mod compile;
mod link;
mod loader;
mod resources;
mod support;
mod targets;
