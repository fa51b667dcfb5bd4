//! The lines of `forms.txt`, and the kernel in which each is compiled.

use std::{collections::BTreeSet, fmt::Write};

pub const BASE_TARGET: &str = "sm_80";

pub struct Form {
    pub statement: &'static str,
    /// The first one that has the form.
    pub target: &'static str,
    /// Our reason.
    pub left_out: Option<&'static str>,
}

pub fn all() -> Vec<Form> {
    let lines = include_str!("forms.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.map(Form::read).collect()
}

impl Form {
    fn read(line: &'static str) -> Self {
        let (statement, comment) = line.split_once(" // ").unwrap_or((line, ""));
        let (target, left_out) = match comment.split_once("left out: ") {
            Some((target, reason)) => (target.trim_end_matches("; "), Some(reason)),
            None => (comment, None),
        };
        Self {
            statement,
            target: if target.is_empty() {
                BASE_TARGET
            } else {
                target
            },
            left_out,
        }
    }

    /// Each register is loaded before the instruction and stored after it, so that no compiler can
    /// fold the instruction or drop it.
    fn kernel(&self, name: &str) -> String {
        let words = self
            .statement
            .split(|c: char| c != '%' && !c.is_alphanumeric());
        let registers = BTreeSet::from_iter(words.filter(|word| word.starts_with('%')));
        let (mut loads, mut stores) = (String::new(), String::new());
        for (index, register) in registers.into_iter().enumerate() {
            let place = format!("[%thread+{}]", 8 * index);
            let (ty, value) = match &register[..2] {
                "%h" => ("b16", register),
                "%r" => ("b32", register),
                "%d" => ("b64", register),
                _ => ("b32", "%word"),
            };
            writeln!(loads, "ld.volatile.global.{ty} {value}, {place};").unwrap();
            if value != register {
                writeln!(loads, "setp.ne.b32 {register}, %word, 0;").unwrap();
                writeln!(stores, "selp.b32 %word, 1, 0, {register};").unwrap();
            }
            writeln!(stores, "st.volatile.global.{ty} {place}, {value};").unwrap();
        }
        let statement = self.statement;
        format!(
            ".entry {name}(.param .align 16 .b8 argument[16]) {{
            .reg .pred %p<3>; .reg .b16 %h<8>; .reg .b32 %r<32>, %word; .reg .b64 %d<8>, %thread;
            ld.param.b64 %thread, [argument];
            mov.b32 %word, %tid.x;
            mad.wide.u32 %thread, %word, 512, %thread;
            {loads} {statement}\n {stores} done: ret; }}\n"
        )
    }
}

/// A module with a kernel for each form.
pub fn module(target: &str, forms: &[&Form]) -> String {
    let mut text = format!(
        ".version 9.1\n.target {target}\n.address_size 64
        .func callee() {{ ret; }}
        .func take(.param .align 16 .b8 value[16]) {{ ret; }}\n"
    );
    for (index, form) in forms.iter().enumerate() {
        text += &form.kernel(&format!("kernel{index}"));
    }
    text
}
