//! The loads that a wave has not waited for.
//!
//! Our loads finish at once, so a missing `s_waitcnt` would go unnoticed without this record.

use std::{collections::VecDeque, fmt};

use super::{FIRST_ACCUMULATOR, Sreg};

/// Scalar registers come first, then both halves of each vector register.
const FIRST_VECTOR: u16 = 128;
const UNITS: usize = FIRST_VECTOR as usize + 2 * 2 * FIRST_ACCUMULATOR as usize;

/// Up to 16 neighbouring scalar registers or halves of vector registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegisterSpan {
    first: u16,
    count: u16,
}

impl RegisterSpan {
    pub fn scalars(first: Sreg, count: u16) -> Self {
        match u16::from(first.0) {
            first @ ..FIRST_VECTOR => Self { first, count },
            _ => Self::default(),
        }
    }

    pub fn vectors(first: u16, count: u16) -> Self {
        Self {
            first: FIRST_VECTOR + 2 * first,
            count: 2 * count,
        }
    }

    pub fn half(register: u16, high: bool) -> Self {
        Self {
            first: FIRST_VECTOR + 2 * register + u16::from(high),
            count: 1,
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first.max(other.first) < (self.first + self.count).min(other.first + other.count)
    }
}

/// Names the first register.
impl fmt::Display for RegisterSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first.checked_sub(FIRST_VECTOR) {
            Some(half) if half / 2 >= FIRST_ACCUMULATOR => {
                write!(f, "a{}", half / 2 - FIRST_ACCUMULATOR)
            }
            Some(half) => write!(f, "v{}", half / 2),
            None => write!(f, "s{}", self.first),
        }
    }
}

/// A bit for each unit, and padding so that any span can be read as one word.
pub struct RegisterSet([u8; UNITS / 8 + 4]);

impl RegisterSet {
    pub fn of(spans: impl Iterator<Item = RegisterSpan>) -> Self {
        let mut bits = [0; _];
        for unit in spans.flat_map(|span| span.first..span.first + span.count) {
            bits[usize::from(unit / 8)] |= 1 << (unit % 8);
        }
        Self(bits)
    }

    #[inline]
    fn meets(&self, span: RegisterSpan) -> bool {
        let bytes = self.0[usize::from(span.first / 8)..].first_chunk();
        let word = bytes.map_or(0, |bytes| u32::from_le_bytes(*bytes));
        (word >> (span.first % 8)) & ((1 << span.count) - 1) != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Counter {
    /// Vector memory loads, which finish in order.
    Vector,
    /// LDS accesses, which finish in order.
    Lds,
    /// Scalar loads and messages, which finish in any order.
    Scalar,
}

#[derive(Default)]
pub struct Scoreboard {
    outstanding: [VecDeque<RegisterSpan>; 3],
}

impl Scoreboard {
    /// A wave stalls rather than let a counter pass this.
    const DEPTH: usize = 63;

    pub fn clear(&mut self) {
        self.outstanding.iter_mut().for_each(VecDeque::clear);
    }

    /// Records an access that will write `destination`, which may be empty.
    #[inline]
    pub fn issue(&mut self, counter: Counter, destination: RegisterSpan) {
        let queue = &mut self.outstanding[counter as usize];
        if queue.len() == Self::DEPTH {
            queue.pop_front();
        }
        queue.push_back(destination);
    }

    /// Forgets what has surely finished once no more than `left` accesses are outstanding.
    #[inline]
    pub fn wait(&mut self, counter: Counter, left: usize) {
        let queue = &mut self.outstanding[counter as usize];
        match counter {
            _ if left == 0 => queue.clear(),
            Counter::Scalar => {}
            Counter::Vector | Counter::Lds => {
                while queue.len() > left {
                    queue.pop_front();
                }
            }
        }
    }

    /// An outstanding load into any of `registers`.
    #[inline]
    pub fn load_into(&self, registers: &RegisterSet) -> Option<RegisterSpan> {
        self.outstanding
            .iter()
            .flatten()
            .copied()
            .find(|&span| registers.meets(span))
    }
}
