//! The numbers in a case.
//!
//! | Word | Meaning |
//! |---|---|
//! | `u8:` to `u64:`, `s8:` to `s64:`, `f32:`, `f64:` | The type of those that follow |
//! | `-3`, `0.5`, `inf` | A value |
//! | `0x7fc00001` | Its bits |
//! | `4..8` | 4, 5, 6 and 7 |
//! | `0*32` | 32 zeros |
//! | `nan` | Any NaN |
//! | `0.1~1e-6` | Within that distance |
//! | `_` | Anything, for what PTX leaves unspecified |

/// How many numbers one word can stand for.
const LONGEST_RUN: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Number {
    size: usize,
    float: bool,
    bits: u64,
    matches: Matches,
}

#[derive(Clone, Copy)]
enum Matches {
    Bits,
    Nan,
    Within(f64),
    Anything,
}

pub fn parse(words: &[&str]) -> Result<Vec<Number>, String> {
    let mut numbers = Vec::new();
    let mut zero = None;
    for word in words {
        let understood = match word.strip_suffix(':') {
            Some(ty) => Number::zero(ty).map(|typed| zero = Some(typed)),
            None => zero
                .and_then(|zero| zero.run(word))
                .map(|run| numbers.extend(run)),
        };
        understood.ok_or_else(|| format!("cannot read `{word}`"))?;
    }
    Ok(numbers)
}

pub fn bytes(numbers: &[Number]) -> Vec<u8> {
    let bytes = |number: &Number| number.bits.to_le_bytes().into_iter().take(number.size);
    numbers.iter().flat_map(bytes).collect()
}

/// Says which of `expected` are not in `found`.
pub fn compare(expected: &[Number], mut found: &[u8]) -> Result<(), String> {
    let mut differences = Vec::new();
    for (index, number) in expected.iter().enumerate() {
        let mut bits = [0; 8];
        let next = found
            .split_off(..number.size)
            .ok_or("the buffer is too short")?;
        bits[..number.size].copy_from_slice(next);
        let found = Number {
            bits: u64::from_le_bytes(bits),
            ..*number
        };
        if !number.accepts(found) {
            differences.push(format!("[{index}] is {found}, not {number}"));
        }
    }
    match differences.len() {
        _ if !found.is_empty() => Err("the buffer is longer than what is expected of it".into()),
        0 => Ok(()),
        count => Err(format!(
            "{count} wrong: {}",
            differences[..count.min(8)].join("; ")
        )),
    }
}

impl Number {
    fn zero(ty: &str) -> Option<Self> {
        let (kind, width) = ty.split_at_checked(1)?;
        let width: usize = width.parse().ok()?;
        let known = matches!(
            (kind, width),
            ("u" | "s", 8 | 16 | 32 | 64) | ("f", 32 | 64)
        );
        known.then_some(Self {
            size: width / 8,
            float: kind == "f",
            bits: 0,
            matches: Matches::Bits,
        })
    }

    /// The numbers of this type that a word stands for.
    fn run(self, word: &str) -> Option<Vec<Self>> {
        let (word, times) = word.split_once('*').unwrap_or((word, "1"));
        let (once, times) = (self.values(word)?, times.parse::<usize>().ok()?);
        (once.len().checked_mul(times)? <= LONGEST_RUN).then(|| once.repeat(times))
    }

    fn values(self, word: &str) -> Option<Vec<Self>> {
        if let Some((start, end)) = word.split_once("..") {
            let range = start.parse::<i64>().ok()?..end.parse().ok()?;
            let range = range.take(LONGEST_RUN + 1);
            return range.map(|value| self.with(&value.to_string())).collect();
        }
        let (value, matches) = match (word, word.split_once('~')) {
            ("_", _) => ("0", Matches::Anything),
            ("nan", _) => (word, Matches::Nan),
            (_, Some((value, distance))) => (value, Matches::Within(distance.parse().ok()?)),
            _ => (word, Matches::Bits),
        };
        Some(vec![Self {
            matches,
            ..self.with(value)?
        }])
    }

    fn with(self, value: &str) -> Option<Self> {
        let bits = match (value.strip_prefix("0x"), self.float, self.size) {
            (Some(digits), ..) => {
                let bits = u64::from_str_radix(digits, 16).ok()?;
                (u128::from(bits) >> (8 * self.size) == 0).then_some(bits)?
            }
            (None, true, 4) => value.parse::<f32>().ok()?.to_bits().into(),
            (None, true, _) => value.parse::<f64>().ok()?.to_bits(),
            (None, false, size) => {
                let (value, width) = (value.parse::<i128>().ok()?, 8 * size);
                let fits = (-1 << (width - 1)..1 << width).contains(&value);
                fits.then_some(value as u64 & (u64::MAX >> (64 - width)))?
            }
        };
        Some(Self { bits, ..self })
    }

    fn value(self) -> f64 {
        match (self.float, self.size) {
            (true, 4) => f32::from_bits(self.bits as u32).into(),
            (true, _) => f64::from_bits(self.bits),
            (false, _) => self.bits as f64,
        }
    }

    fn accepts(self, found: Self) -> bool {
        match self.matches {
            Matches::Bits => self.bits == found.bits,
            Matches::Nan => found.value().is_nan(),
            Matches::Within(distance) => (self.value() - found.value()).abs() <= distance,
            Matches::Anything => true,
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({:#x})", self.value(), self.bits)
    }
}
