//! Holds what we accept and refuse against `ptxas`, over the instructions that the two lists generate.

mod patterns;

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::Path,
    process::Command,
    thread,
};

use ptx::{Error, ir::Op};

/// One line, so that the instructions start on the second. This target has every form.
const HEADER: &str = ".version 9.1 .target sm_100a .address_size 64 .entry k() { .reg .pred %p; \
    .reg .b8 %b; .reg .b16 %h; .reg .b32 %r; .reg .b64 %d; .reg .b128 %q; .reg .u16 %k; \
    .reg .u32 %u; .reg .s64 %s; .reg .f16 %e; .reg .f16x2 %x; .reg .f32 %f; .reg .f64 %g;";

/// An instruction that has all the words of one entry may be refused as unsupported.
const UNSUPPORTED: &[&[&str]] = &[
    &["rs"],
    &["oob"],
    &["s2f6x2"],
    &["addc", "sat"],
    &["subc", "sat"],
    &["madc", "sat"],
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Accepted,
    Unsupported,
    Invalid,
}

fn module(instructions: &[&str]) -> String {
    format!("{HEADER}\n{};\n}}\n", instructions.join(";\n"))
}

fn ours(instruction: &str) -> Verdict {
    let (source, mut arena) = (module(&[instruction]), ptx_parser::Arena::default());
    let parse = ptx_parser::parse(source.as_bytes(), &mut arena);
    assert_eq!(parse.errors, [], "{instruction}");
    match ptx::lower(&parse.module) {
        Ok(module) => {
            ptx::ir::verify(&module).expect(instruction);
            match module
                .instructions()
                .any(|found| matches!(found.op, Op::Unsupported(_)))
            {
                true => Verdict::Unsupported,
                false => Verdict::Accepted,
            }
        }
        Err(Error::Invalid(diagnostic)) => {
            let line = source[..diagnostic.span.start as usize]
                .matches('\n')
                .count()
                + 1;
            assert_eq!(line, 2, "{instruction}");
            Verdict::Invalid
        }
        Err(error) => panic!("{instruction}: {error}"),
    }
}

/// `ptxas` reports the errors of one phase at a time, so it is asked until it has none.
fn valid_among(mut instructions: Vec<&str>) -> Vec<&str> {
    let ptxas = env::var_os("PTXAS").expect("PTXAS has the path of ptxas");
    let name = format!("{}.ptx", thread::current().name().unwrap_or("verdicts"));
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    while !instructions.is_empty() {
        fs::write(&file, module(&instructions)).unwrap();
        let mut command = Command::new(&ptxas);
        command.args(["-O0", "-arch=sm_100a"]).arg(&file);
        let output = command
            .arg("-o")
            .arg(file.with_extension("cubin"))
            .output()
            .unwrap();
        if output.status.success() {
            break;
        }
        let log = String::from_utf8_lossy(&output.stderr);
        let line = |message: &str| {
            let (line, kind) = message.split_once(", line ")?.1.split_once("; ")?;
            line.parse().ok().filter(|_| !kind.starts_with("warning"))
        };
        let wrong: BTreeSet<usize> = log.lines().filter_map(line).collect();
        // It can crash while it generates code, which it does only once all is found valid.
        if output.status.code().is_none() && wrong.is_empty() {
            break;
        }
        assert!(!wrong.is_empty(), "ptxas names no line: {log}");
        let mut lines = 2..;
        instructions.retain(|_| lines.next().is_some_and(|line| !wrong.contains(&line)));
    }
    instructions
}

/// Each instruction of `patterns`, with our verdict and whether `ptxas` takes it.
fn judge(patterns: &str) -> Vec<(String, Verdict, bool)> {
    let all = patterns::instructions(patterns);
    let all: Vec<_> = all.iter().map(String::as_str).collect();
    let batches = all.chunks(4000).map(|batch| valid_among(batch.into()));
    let valid: BTreeSet<_> = batches.flatten().collect();
    assert!(!valid.is_empty(), "ptxas accepts nothing");
    let verdicts = |text: &&str| (text.to_string(), ours(text), valid.contains(text));
    all.iter().map(verdicts).collect()
}

/// Fails on each difference that is not `excused`, and prints how often each outcome occurs.
fn compare(patterns: &str, excused: impl Fn(&str, Verdict, bool) -> bool) {
    let (mut differences, mut counts) = (Vec::new(), BTreeMap::<_, usize>::new());
    for (instruction, verdict, valid) in judge(patterns) {
        let outcome = format!("{verdict:?}, {}", if valid { "valid" } else { "not valid" });
        let agreed = if valid {
            Verdict::Accepted
        } else {
            Verdict::Invalid
        };
        if verdict != agreed && !excused(&instruction, verdict, valid) {
            differences.push(format!("{instruction}: {outcome}"));
        }
        *counts.entry(outcome).or_default() += 1;
    }
    println!("{counts:?}");
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs ptxas: run `cargo xtask compat verdicts`"]
fn modifiers_and_types() {
    compare(include_str!("forms.txt"), |instruction, verdict, _| {
        let has = |word: &&str| instruction.split(['.', ' ']).any(|found| found == *word);
        verdict == Verdict::Unsupported && UNSUPPORTED.iter().any(|words| words.iter().all(has))
    });
}

/// We take some operands of the right width that `ptxas` does not, whose meaning is plain. It takes
/// a few that have none.
#[test]
#[ignore = "needs ptxas: run `cargo xtask compat verdicts`"]
fn operands() {
    compare(include_str!("operands.txt"), |text, verdict, valid| {
        let pair_as_predicate = text.contains(".pred") && text.contains("%x");
        let misfit_element = text.contains("{1.5, ") || text == "mov.b64 %d, {1, %h}";
        match valid {
            true => pair_as_predicate || misfit_element,
            false => verdict == Verdict::Accepted,
        }
    });
}
