//! Tests of what the compiler produces and refuses. What its output computes is tested in `tests/`.

mod diagnostics;
mod hazards;
mod matrix_units;
mod memory_model;
mod output;
mod pipeline;
mod support;
mod verifier;
mod warp_layout;
