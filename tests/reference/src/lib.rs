//! What PTX's per-thread instructions compute, for the tests to hold the compiler against.
//!
//! A [`Form`] is an instruction's text with a plain evaluator, and [`forms`] lists them by family. They
//! are written from the PTX manual, and share no code with the compiler or the software GPU.

mod expected;
mod form;
mod format;
pub mod forms;
mod int;
mod operand;
mod random;

pub use expected::Expected;
pub use form::{Form, Target};
pub use format::{Format, ROUNDINGS, Round};
pub use int::*;
pub use operand::{Operand, rows};
pub use random::Random;

/// Every spelling that takes one choice from each list, such as `.rn.ftz`.
pub fn spellings(choices: &[&[&str]]) -> Vec<String> {
    choices.iter().fold(vec![String::new()], |starts, list| {
        let extend = |start| list.iter().map(move |choice| format!("{start}{choice}"));
        starts.iter().flat_map(extend).collect()
    })
}

/// Whether `name`, such as `add.rn.f32`, has the opcode or modifier `part`.
pub fn has(name: &str, part: &str) -> bool {
    name.split('.').any(|found| found == part)
}
