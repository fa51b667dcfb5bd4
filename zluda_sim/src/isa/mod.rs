//! Machine code to something that runs.
//!
//! LLVM turns an instruction into text, `syntax` splits the text, and the family's spelling gives the
//! operation's name. One of `scalar`, `vector` and `access` turns that into steps: closures that
//! each do one thing to a whole wave. Steps are gathered in straight-line blocks,
//! which a [`Program`] translates when a wave first reaches them.
//!
//! Invariants:
//! - Every operand and modifier is consumed, or the instruction is refused.
//! - A block is translated for one floating-point mode, so no step looks at the mode.
//! - An operation is a function of one lane's values. It knows neither its encoding nor the
//!   width of the wave.
//! - A step works on 32 lanes. For a wave of 64, `instruction` has the steps made twice.

mod access;
mod block;
#[cfg(test)]
mod coverage;
mod decoder;
mod instruction;
mod predicate;
mod probe;
mod program;
mod scalar;
mod syntax;
mod value;
mod vector;

pub use access::compare_and_swaps;
pub use block::Flow;
pub use program::Program;
