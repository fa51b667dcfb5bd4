//! Expands the patterns of `forms.txt`, whose head describes them.

use std::collections::{BTreeSet, HashMap};

type Names<'a> = HashMap<&'a str, &'a str>;

pub fn instructions(patterns: &str) -> BTreeSet<String> {
    let mut names = Names::new();
    let mut all = BTreeSet::new();
    for line in patterns
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.split_once(" = ") {
            Some((name, choices)) => drop(names.insert(name, choices)),
            None => all.extend(
                choices(line, &names)
                    .iter()
                    .map(|text| with_registers(text)),
            ),
        }
    }
    all
}

/// The pieces of `text` between those `separator`s that no bracket encloses.
fn split_outside(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let separates = |c| {
        let found = c == separator && depth == 0;
        depth += i32::from(c == '(') - i32::from(c == ')');
        found
    };
    text.split(separates).collect()
}

fn choices(pattern: &str, names: &Names) -> Vec<String> {
    let expand = |choice: &str| {
        if let Some(definition) = names.get(choice) {
            return choices(definition, names);
        }
        let Some((head, rest)) = choice.split_once('(') else {
            return vec![choice.to_owned()];
        };
        let inner = split_outside(rest, ')')[0];
        let tails = choices(&rest[inner.len() + 1..], names);
        let join = |middle: String| {
            tails
                .iter()
                .map(move |tail| format!("{head}{middle}{tail}"))
        };
        choices(inner, names).into_iter().flat_map(join).collect()
    };
    split_outside(pattern, '|')
        .into_iter()
        .flat_map(expand)
        .collect()
}

fn with_registers(text: &str) -> String {
    let name = text.split(' ').next().unwrap_or_default();
    let widths: Vec<_> = name.split('.').skip(1).filter_map(width).collect();
    let doubled = widths.first().map(|bits| ("$w", 2 * bits));
    let places = ["$1", "$2", "$3"].into_iter().zip(widths).chain(doubled);
    let fill = |text: String, (place, bits)| {
        let register = match bits {
            1 => "%p",
            8 => "%b",
            16 => "%h",
            64 => "%d",
            128 => "%q",
            _ => "%r",
        };
        text.replace(place, register)
    };
    places.fold(text.replace('\\', "|"), fill)
}

/// The bits of the type that `word` names, if it is one.
fn width(word: &str) -> Option<u32> {
    let (element, count) = word.split_once('x').unwrap_or((word, "1"));
    let bits = match element {
        "pred" => 1,
        "e2m1" => 4,
        "e4m3" | "e5m2" | "e2m3" | "e3m2" | "ue8m0" | "s2f6" => 8,
        _ => element
            .trim_start_matches(['b', 'u', 's', 'f', 't'])
            .parse()
            .ok()?,
    };
    Some(bits * count.parse::<u32>().ok()?)
}
