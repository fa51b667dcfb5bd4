//! Random changes to an input, of the kinds that its format invites.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use fastrand::Rng;

use crate::samples;

/// Sets a field to a value near some edge, or changes, drops or repeats a few bytes.
pub fn fields(input: &mut Vec<u8>, random: &mut Rng) {
    if input.is_empty() {
        return;
    }
    let at = random.usize(..input.len());
    let run = at..input.len().min(at + random.usize(1..=64));
    match random.u8(..16) {
        0 => input.truncate(at),
        1 => drop(input.drain(run)),
        2 => drop(input.splice(at..at, input[run].to_vec())),
        3..8 => input[at] ^= 1 << random.u8(..8),
        _ => {
            let width = 1 << random.u8(..4);
            let value = near_an_edge(input.len() as u64, random).to_le_bytes();
            let field = input[at / width * width..].iter_mut().take(width);
            field.zip(value).for_each(|(byte, new)| *byte = new);
        }
    }
}

fn near_an_edge(length: u64, random: &mut Rng) -> u64 {
    let edges = [0, length, random.u64(..=length), 1 << random.u8(..64)];
    edges[random.usize(..edges.len())].wrapping_add_signed(random.i64(-1..=1))
}

/// Replaces, adds or drops a word, an operand or a statement of PTX.
pub fn words(input: &mut Vec<u8>, random: &mut Rng) {
    // The later words are the instructions, and the earlier ones much the same in all seeds.
    let all = split(input);
    let later = &all[random.usize(..=all.len().saturating_sub(1))..];
    let word = pick(later, random).cloned().unwrap_or(0..0);
    let here = word.start..word.start;
    let (place, new): (_, Vec<u8>) = match random.u8(..16) {
        0 => return fields(input, random),
        1 => (word, Vec::new()),
        2 => (word, any_word(random).to_vec()),
        3 | 4 => (here, any_word(random).to_vec()),
        5 | 6 => {
            let lines = Vec::from_iter(
                pick(&samples::PTX, random)
                    .unwrap()
                    .split_inclusive(|&it| it == b'\n'),
            );
            let start = input[..word.start].iter().rposition(|&it| it == b'\n');
            let start = start.map_or(0, |newline| newline + 1);
            (start..start, pick(&lines, random).unwrap().to_vec())
        }
        7..10 => {
            let other = pick(&samples::PTX, random).unwrap();
            let new = any_operand(other, random).map_or(&[][..], |it| &other[it]);
            let place = any_operand(input, random).unwrap_or(here);
            match random.u8(..4) {
                0 => (place, Vec::new()),
                1 => (place.end..place.end, new.to_vec()),
                _ => (place, new.to_vec()),
            }
        }
        _ => {
            let new = similar(input, word.clone(), random);
            (word, new)
        }
    };
    input.splice(place, new);
}

/// An item of some list, with the comma before it.
fn any_operand(text: &[u8], random: &mut Rng) -> Option<Range<usize>> {
    let start = *pick(
        &Vec::from_iter((0..text.len()).filter(|&at| text[at] == b',')),
        random,
    )?;
    let mut depth = 0;
    let length = text[start + 1..].iter().position(|byte| {
        depth += i32::from(b"{[(".contains(byte)) - i32::from(b"}])".contains(byte));
        depth < 0 || (depth == 0 && b",;".contains(byte))
    })?;
    Some(start..start + 1 + length)
}

/// Another number for a number, another modifier for a modifier, and another name for a name.
fn similar(text: &[u8], word: Range<usize>, random: &mut Rng) -> Vec<u8> {
    match text[word].first() {
        Some(b'0'..=b'9') => near_an_edge(64, random).to_string().into(),
        Some(b'.') => pick(&MODIFIERS, random).unwrap().to_vec(),
        _ => {
            let mut names = split(text);
            names.retain(|it| is_in_word(text[it.start]));
            pick(&names, random).map_or(Vec::new(), |name| text[name.clone()].to_vec())
        }
    }
}

static WORDS: LazyLock<Vec<&[u8]>> = LazyLock::new(|| {
    let texts = samples::PTX.iter();
    let words = texts.flat_map(|text| split(text).into_iter().map(|word| &text[word]));
    BTreeSet::from_iter(words).into_iter().collect()
});

static MODIFIERS: LazyLock<Vec<&[u8]>> =
    LazyLock::new(|| WORDS.iter().copied().filter(|it| it[0] == b'.').collect());

fn any_word(random: &mut Rng) -> &'static [u8] {
    pick(&WORDS, random).unwrap()
}

/// The places of the words, modifiers and signs.
fn split(text: &[u8]) -> Vec<Range<usize>> {
    let (mut words, mut at) = (Vec::new(), 0);
    for word in text.chunk_by(|&a, &b| (is_in_word(a) || a == b'.') && is_in_word(b)) {
        if !word[0].is_ascii_whitespace() {
            words.push(at..at + word.len());
        }
        at += word.len();
    }
    words
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%' | b':')
}

fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> Option<&'a T> {
    random.choice(items)
}
