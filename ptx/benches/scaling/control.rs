//! The shapes whose control flow grows.

use crate::shapes::{kernel, repeat};

const SHUFFLE: &str = "shfl.sync.bfly.b32 %x, %x, 1, 31, -1;";

/// Each of the `count` parts has a register `%r` and a predicate `%q` of its own.
fn parts(count: usize, part: impl Fn(usize) -> String) -> String {
    format!(
        ".reg .b32 %r<{count}>; .reg .pred %q<{count}>; {}",
        repeat(count, part)
    )
}

/// The loop's test depends on all that `body` has added to `%x`.
fn in_loop(body: &str) -> String {
    kernel(
        "k",
        &format!("outer: {body} setp.lt.s32 %p, %x, 1000; @%p bra outer;"),
    )
}

/// Each block has a register of its own, and branches far ahead or far back.
pub fn blocks(count: usize) -> String {
    let block = |i| {
        let other = (i * 7919 + 13) % count;
        format!("b{i}: add.s32 %r{i}, %r{other}, %x; setp.eq.s32 %p, %r{i}, 7; @%p bra b{other};")
    };
    kernel(
        "k",
        &format!(".reg .b32 %r<{count}>; {}", repeat(count, block)),
    )
}

pub fn nested_loops(count: usize) -> String {
    let heads = repeat(count, |i| format!("head{i}: add.s32 %x, %x, 1;"));
    let tails = repeat(count, |i| {
        format!(
            "ld.global.u32 %y, [%data]; setp.lt.s32 %p, %x, %y; @%p bra head{};",
            count - 1 - i
        )
    });
    kernel("k", &(heads + &tails))
}

pub fn divergent_shuffles(count: usize) -> String {
    let diamond = |i| {
        format!(
            "setp.lt.s32 %p, %x, {i}; @%p bra else{i};
            shfl.sync.bfly.b32 %x, %x, 1, 31, -1; bra end{i};
            else{i}: shfl.sync.bfly.b32 %x, %x, 2, 31, -1;
            end{i}: bar.sync 0;"
        )
    };
    kernel("k", &repeat(count, diamond))
}

pub fn spin_locks(count: usize) -> String {
    let section = |i| {
        format!(
            "spin{i}: atom.global.cas.b32 %y, [%data], 0, 1; setp.ne.s32 %p, %y, 0; @%p bra spin{i};
            st.global.u32 [%data+4], %x; atom.global.exch.b32 %y, [%data], 0;"
        )
    };
    kernel("k", &repeat(count, section))
}

/// Every other one waits on an atomic, and so lanes leave it at different times.
pub fn polling_loops(count: usize) -> String {
    in_loop(&parts(count, |i| {
        let read = match i % 2 {
            0 => format!("ld.volatile.global.u32 %r{i}, [%data+{}];", 4 * i),
            _ => format!("atom.global.exch.b32 %r{i}, [%data+{}], 0;", 4 * i),
        };
        format!(
            "poll{i}: {read} setp.eq.s32 %q{i}, %r{i}, 0; @%q{i} bra poll{i}; add.s32 %x, %x, %r{i};"
        )
    }))
}

/// Each gives up in the end, and leaves the kernel.
pub fn impatient_polls(count: usize) -> String {
    let poll = |i| {
        format!(
            "poll{i}: ld.volatile.global.u32 %y, [%data]; setp.ne.s32 %q{i}, %y, %x; @%q{i} bra done{i};
            add.s32 %r{i}, %r{i}, 1; setp.lt.s32 %p, %r{i}, 100; @%p bra poll{i}; trap; done{i}:"
        )
    };
    in_loop(&parts(count, poll))
}

pub fn swapping_loops(count: usize) -> String {
    in_loop(&parts(count, |i| {
        format!(
            "retry{i}: ld.global.u32 %y, [%data]; add.s32 %x, %x, %y;
            atom.global.cas.b32 %r{i}, [%data], %y, %x; setp.ne.s32 %q{i}, %r{i}, %y; @%q{i} bra retry{i};"
        )
    }))
}

/// Half are tested at the end, and half at the start.
pub fn divergent_loops(count: usize) -> String {
    in_loop(&parts(count, |i| {
        let test = format!("turn{i}: add.s32 %r{i}, %r{i}, 1; setp.lt.s32 %q{i}, %r{i}, %x;");
        match i % 2 {
            0 => format!("{test} @%q{i} bra turn{i}; {SHUFFLE}"),
            _ => format!(
                "{test} @!%q{i} bra out{i}; xor.b32 %x, %x, 1; bra turn{i}; out{i}: {SHUFFLE}"
            ),
        }
    }))
}

/// All test one predicate.
pub fn early_returns(count: usize) -> String {
    let step = |i| format!("setp.eq.s32 %p, %x, {i}; @%p ret; {SHUFFLE}");
    kernel("k", &repeat(count, step))
}

pub fn early_continues(count: usize) -> String {
    let step = |i| format!("setp.eq.s32 %q{i}, %x, {i}; @%q{i} bra next; add.s32 %x, %x, 3;");
    in_loop(&format!(
        "{} next: bar.sync 0; {SHUFFLE}",
        parts(count, step)
    ))
}

pub fn else_ifs(count: usize) -> String {
    let case = |i| {
        format!(
            "setp.ne.s32 %q{i}, %x, {i}; @%q{i} bra else{i}; add.s32 %x, %x, 3; bra end; else{i}:"
        )
    };
    in_loop(&format!("{} end: {SHUFFLE}", parts(count, case)))
}

/// Each case waits for a flag.
pub fn switch_cases(count: usize) -> String {
    let case = |i| {
        format!(
            "case{i}: ld.volatile.global.u32 %r{i}, [%data]; setp.eq.s32 %q{i}, %r{i}, 0; @%q{i} bra case{i};
            add.s32 %x, %x, %r{i}; bra end;"
        )
    };
    let cases = parts(count, case);
    in_loop(&format!(
        "table: .branchtargets case<{count}>; brx.idx %x, table; {cases} end: {SHUFFLE}"
    ))
}
