//! Tests of what the compiler produces and refuses. What its output computes is tested in `tests/`.

mod diagnostics;
mod hazards;
mod memory_model;
mod output;
mod pipeline;
mod support;
mod verifier;
