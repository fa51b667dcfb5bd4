//! Takes out of a failing program what its failure does not need.

use crate::program::{Effect, Program, Statement};

pub fn shrink(mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    let nothing = Statement {
        text: String::new(),
        guard: None,
        effect: Effect::Nothing,
    };
    for function in (0..program.functions.len()).rev() {
        // A range comes after those within it.
        for range in program.functions[function]
            .optional
            .clone()
            .into_iter()
            .rev()
        {
            let mut smaller = program.clone();
            let statements = &mut smaller.functions[function].statements[range];
            if statements.iter().any(|it| !it.text.is_empty()) {
                statements.fill(nothing.clone());
                if fails(&smaller) {
                    program = smaller;
                }
            }
        }
    }
    program
}
