//! The format of a case: a PTX module with directives in comments that start with `//!`.
//!
//! ```text
//! //! launch saxpy grid 2 block 4,2 shared 64
//! //! value f32: 2.5
//! //! in    f32: 1 2 3
//! //! inout f32: 0*3 => 2.5 5 7.5
//! //! out   u32: 0..3 u64: 7
//! //!       f32: nan 0.1~1e-6
//! //! refused other_kernel
//! ```
//!
//! `grid` and `block` default to 1. Each of `value`, `in`, `inout` and `out` is the launch's next
//! argument, and any other line goes on with the one above. All but `value` are buffers: `in` must
//! stay unchanged, and `out` starts as bytes of `0xcd`. [`number`](crate::number) describes their
//! contents. `refused` names a kernel that must fail to compile as unsupported.

use crate::number::{self, Number};

const UNWRITTEN: u8 = 0xcd;

pub struct Case {
    pub steps: Vec<Step>,
}

pub enum Step {
    Launch(Launch),
    Refused(String),
}

pub struct Launch {
    pub line: usize,
    pub kernel: String,
    pub shape: Shape,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

pub struct Argument {
    pub by_value: bool,
    pub initial: Vec<u8>,
    pub expected: Vec<Number>,
}

impl Case {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut steps = Vec::new();
        for (line, words) in directives(text) {
            add(&mut steps, line, &words).map_err(|error| format!("line {line}: {error}"))?;
        }
        if steps.is_empty() {
            return Err("the case checks nothing".into());
        }
        Ok(Self { steps })
    }
}

/// The first line and the words of each directive.
fn directives(text: &str) -> Vec<(usize, Vec<&str>)> {
    const KEYWORDS: [&str; 6] = ["launch", "refused", "value", "in", "inout", "out"];
    let mut directives: Vec<(usize, Vec<&str>)> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        for word in line
            .strip_prefix("//!")
            .unwrap_or_default()
            .split_whitespace()
        {
            match directives.last_mut() {
                Some((_, words)) if !KEYWORDS.contains(&word) => words.push(word),
                _ => directives.push((number, vec![word])),
            }
        }
    }
    directives
}

fn add(steps: &mut Vec<Step>, line: usize, words: &[&str]) -> Result<(), String> {
    match (words, steps.last_mut()) {
        (["launch", kernel, options @ ..], _) => steps.push(Step::Launch(Launch {
            line,
            kernel: kernel.to_string(),
            shape: shape(options)?,
            arguments: Vec::new(),
        })),
        (["refused", kernel], _) => steps.push(Step::Refused(kernel.to_string())),
        ([kind, contents @ ..], Some(Step::Launch(launch))) => {
            launch.arguments.push(argument(kind, contents)?)
        }
        _ => return Err("expected `launch` or `refused`".into()),
    }
    Ok(())
}

fn shape(options: &[&str]) -> Result<Shape, String> {
    let mut shape = Shape {
        grid: [1; 3],
        block: [1; 3],
        shared_bytes: 0,
    };
    for option in options.chunks(2) {
        let (fields, values) = match option {
            ["grid", values] => (&mut shape.grid[..], values),
            ["block", values] => (&mut shape.block[..], values),
            ["shared", value] => (std::slice::from_mut(&mut shape.shared_bytes), value),
            _ => return Err(format!("unknown option {option:?}")),
        };
        if values.split(',').count() > fields.len() {
            return Err(format!("`{values}` has too many sizes"));
        }
        for (field, value) in fields.iter_mut().zip(values.split(',')) {
            *field = value.parse().map_err(|_| format!("`{value}` is no size"))?;
        }
    }
    Ok(shape)
}

fn argument(kind: &str, contents: &[&str]) -> Result<Argument, String> {
    let (before, after) = match (kind, contents.iter().position(|&word| word == "=>")) {
        ("inout", Some(arrow)) => (
            &contents[..arrow],
            [&contents[..1], &contents[arrow + 1..]].concat(),
        ),
        ("value" | "in" | "out", None) => (contents, contents.to_vec()),
        _ => return Err(format!("malformed `{kind}`")),
    };
    let mut initial = number::bytes(&number::parse(before)?);
    if kind == "out" {
        initial.fill(UNWRITTEN);
    }
    Ok(Argument {
        by_value: kind == "value",
        initial,
        expected: number::parse(&after)?,
    })
}
