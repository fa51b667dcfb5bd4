//! Kernels with one instruction each, drawn from the patterns that the compiler's tests expand.

use std::{collections::HashMap, fs};

use fastrand::Rng;

use crate::samples::repository;

#[path = "../../../ptx/tests/verdicts/patterns.rs"]
mod expansion;

const LISTS: [&str; 3] = [
    "ptx/tests/verdicts/forms.txt",
    "ptx/tests/verdicts/operands.txt",
    "fuzz/checks/src/instructions.txt",
];
const DRAWS_OF_A_PATTERN: usize = 4;
const START: &str = ".version 9.1 .target sm_100a .address_size 64 .entry k() { .reg .pred %p; \
    .reg .b8 %b; .reg .b16 %h; .reg .b32 %r; .reg .b64 %d; .reg .b128 %q; .reg .u16 %k; \
    .reg .u32 %u; .reg .s64 %s; .reg .f16 %e; .reg .f16x2 %x; .reg .f32 %f; .reg .f64 %g;";

pub fn kernels() -> impl Iterator<Item = String> {
    let lists = LISTS.map(|list| fs::read_to_string(repository().join(list)).unwrap());
    let lines = lists.iter().flat_map(|list| list.lines());
    let (mut names, mut drawn, mut random) = (HashMap::new(), Vec::new(), Rng::with_seed(0));
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.split_once(" = ") {
            Some((name, choices)) => drop(names.insert(name, choices)),
            None => drawn.extend((0..DRAWS_OF_A_PATTERN).map(|_| draw(line, &names, &mut random))),
        }
    }
    // With no choice left, this only names the registers.
    let instructions = expansion::instructions(&drawn.join("\n")).into_iter();
    instructions.map(|instruction| format!("{START}\n{instruction};\n}}"))
}

/// Makes each choice of a pattern, from the innermost out.
fn draw(pattern: &str, names: &HashMap<&str, &str>, random: &mut Rng) -> String {
    let mut text = format!("({pattern})");
    while let Some(end) = text.find(')') {
        let start = text[..end].rfind('(').unwrap();
        let choice = random
            .choice(Vec::from_iter(text[start + 1..end].split('|')))
            .unwrap();
        let choice = names
            .get(choice)
            .map_or(choice.to_owned(), |it| format!("({it})"));
        text.replace_range(start..=end, &choice);
    }
    text
}
