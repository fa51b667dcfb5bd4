//! Barriers and the exchanges within a warp.

use zluda_reference::{S32, U32, has};

use super::Thread;

/// What a shuffle gets from a lane that is no member. The kernel must discard it.
const UNDEFINED: u64 = 0xdead_beef;

/// A thread at a meeting.
struct Member {
    lane: u32,
    operands: Vec<u64>,
}

/// Completes each meeting that all its members have reached.
pub fn release(threads: &mut [Thread]) {
    let mut is_stuck = threads.iter().any(|thread| !thread.has_exited());
    for first in 0..threads.len() {
        let Some((name, group)) = complete_group(threads, first) else {
            continue;
        };
        let member = |thread: &Thread| Member {
            lane: thread.index % 32,
            operands: thread
                .waiting
                .map_or(vec![], |it| thread.read_all(&it.operands)),
        };
        let members: Vec<_> = group.iter().map(|&index| member(&threads[index])).collect();
        for (&index, own) in group.iter().zip(&members) {
            let thread = &mut threads[index];
            let meeting = thread.waiting.take().expect("each member waits");
            let (value, truth) = outcome(name, own, &members);
            for (register, bits) in [(meeting.result, value), (meeting.predicate, truth.into())] {
                if let Some(register) = register {
                    thread.write(register, bits);
                }
            }
        }
        is_stuck = false;
    }
    assert!(!is_stuck, "the generator has made a deadlock");
}

/// Threads meet at instructions of the same name and mask. Those that have exited do not count.
fn complete_group<'p>(threads: &[Thread<'p>], first: usize) -> Option<(&'p str, Vec<usize>)> {
    let wish = |thread: &Thread<'p>| {
        let meeting = thread.waiting?;
        let mask = meeting.members.as_ref().map(|mask| thread.read(mask));
        Some((&*meeting.name, mask))
    };
    let (name, mask) = wish(&threads[first])?;
    let is_member = |&index: &usize| {
        let in_mask = |mask: u64| index / 32 == first / 32 && mask >> (index % 32) & 1 == 1;
        mask.is_none_or(in_mask) && !threads[index].has_exited()
    };
    assert!(is_member(&first), "a thread is not in its own mask");
    let group = (0..threads.len()).filter(is_member);
    let is_there = |index: usize| wish(&threads[index]) == Some((name, mask));
    group.clone().all(is_there).then(|| (name, group.collect()))
}

/// The result and the predicate for one member.
fn outcome(name: &str, own: &Member, members: &[Member]) -> (u64, bool) {
    let values = members.iter().map(|member| member.operands[0]);
    let lanes_with = |value: u64| -> u64 {
        let found = members.iter().filter(|it| it.operands[0] == value);
        found.map(|member| 1 << member.lane).sum()
    };
    let agree = || values.clone().all(|value| value == own.operands[0]);
    let int = if has(name, "s32") { S32 } else { U32 };
    let reduce = |combine: fn(i128, i128) -> i128| {
        let numbers = values.clone().map(|value| int.value(value));
        let result = numbers.reduce(combine).expect("a meeting has members");
        (int.wrap(result), result != 0)
    };
    match name.split('.').collect::<Vec<_>>()[..] {
        ["bar" | "barrier", "sync"] | ["bar", "warp", "sync"] => (0, false),
        ["shfl", _, mode, _] => shuffle(mode, own, members),
        ["vote", _, "ballot", _] => (lanes_with(1), false),
        ["vote", _, "uni", _] => (0, agree()),
        ["match", "any", ..] => (lanes_with(own.operands[0]), false),
        ["match", "all", ..] if agree() => (lanes_with(own.operands[0]), true),
        ["match", "all", ..] => (0, false),
        [_, _, "all" | "and", _] => reduce(|a, b| a & b),
        [_, _, "any" | "or", _] => reduce(|a, b| a | b),
        [_, _, "add" | "popc", _] => reduce(|a, b| a + b),
        [_, _, "xor", _] => reduce(|a, b| a ^ b),
        [_, _, "min", _] => reduce(i128::min),
        [_, _, "max", _] => reduce(i128::max),
        _ => panic!("{name} has no reference"),
    }
}

fn shuffle(mode: &str, own: &Member, members: &[Member]) -> (u64, bool) {
    let (lane, b, c) = (
        own.lane as i32,
        own.operands[1] as i32,
        own.operands[2] as i32,
    );
    let (offset, clamp, segment) = (b & 31, c & 31, c >> 8 & 31);
    let limit = (lane & segment) | (clamp & !segment);
    let (source, is_in_range) = match mode {
        "up" => (lane - offset, lane - offset >= limit),
        "down" => (lane + offset, lane + offset <= limit),
        "bfly" => (lane ^ offset, lane ^ offset <= limit),
        _ => {
            let source = (lane & segment) | (offset & !segment);
            (source, source <= limit)
        }
    };
    let source = if is_in_range { source } else { lane };
    let found = members.iter().find(|member| member.lane as i32 == source);
    (found.map_or(UNDEFINED, |it| it.operands[0]), is_in_range)
}
