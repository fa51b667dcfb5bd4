//! Exchanges within a warp, and barriers.

use zluda_reference::Operand::{self, Bits, Pred};
use zluda_reference::U32;

use super::body::values;
use super::memory::{Pointer, SLOT, Space};
use super::{Company, Generator};
use crate::program::{Effect, Meeting, Register, Special, Value};

const WORD: Operand = Bits(32);

/// Each has a name, an operand and results.
const EXCHANGES: [(&str, Operand, &[Operand]); 16] = [
    ("vote.sync.all.pred", Pred, &[Pred]),
    ("vote.sync.any.pred", Pred, &[Pred]),
    ("vote.sync.uni.pred", Pred, &[Pred]),
    ("vote.sync.ballot.b32", Pred, &[WORD]),
    ("match.any.sync.b32", WORD, &[WORD]),
    ("match.any.sync.b64", Bits(64), &[WORD]),
    ("match.all.sync.b32", WORD, &[WORD, Pred]),
    ("match.all.sync.b64", Bits(64), &[WORD, Pred]),
    ("redux.sync.add.u32", WORD, &[WORD]),
    ("redux.sync.min.u32", WORD, &[WORD]),
    ("redux.sync.max.u32", WORD, &[WORD]),
    ("redux.sync.min.s32", WORD, &[WORD]),
    ("redux.sync.max.s32", WORD, &[WORD]),
    ("redux.sync.and.b32", WORD, &[WORD]),
    ("redux.sync.or.b32", WORD, &[WORD]),
    ("redux.sync.xor.b32", WORD, &[WORD]),
];

impl Generator<'_> {
    pub(super) fn exchange(&mut self, company: &Company) {
        let mask = company.mask().expect("the members are known");
        match self.random.below(10) {
            0..5 => self.shuffle(company, &mask),
            5 if matches!(company, Company::Block) && self.may_peek() => self.peek_within_warp(),
            _ => {
                let (name, kind, kinds) = self.random.pick(&EXCHANGES);
                let operand = match kind {
                    Pred => self.condition(),
                    WORD if name.starts_with("redux") => self.word(),
                    WORD => self.below(4),
                    _ => {
                        let operands = values![self.below(4), 0x8000_0000_u64];
                        self.value("mul.wide.u32", operands)
                    }
                };
                let results = self.destinations(kinds, &[]);
                self.meet_somehow(name, &results, values![operand], &mask);
            }
        }
    }

    fn shuffle(&mut self, company: &Company, mask: &Value) {
        let mode = self.random.pick(&["up", "down", "bfly", "idx"]);
        let segment = 32 - self.random.pick(&[32_u64, 32, 32, 16, 8, 4, 2]);
        let clamp = match self.random.chance(15) {
            true => self.random.below(32),
            false => 31 * u64::from(mode != "up"),
        };
        let distances = [1, 2, 4, 8, 16, self.random.below(32), self.random.below(32)];
        let constant = |it: &mut Self, number: u64| match it.random.chance(50) {
            true => it.copy(32, number.into()).into(),
            false => Value::from(number),
        };
        let c = constant(self, segment << 8 | clamp);
        let b = match (self.random.below(5), self.random.pick(&distances)) {
            (0, _) => self.below(32).into(),
            (1, _) => self
                .value("and.b32", values![self.body.uniform, 31_u64])
                .into(),
            (_, distance) => constant(self, distance),
        };
        let is_whole = self.style.block_size().is_multiple_of(32) && !self.style.has_exits;
        let is_defined = (!is_whole || !matches!(company, Company::Block))
            .then(|| self.source_is_member(mode, &b, segment, mask));

        let a = self.word();
        let count = 1 + self.random.below(2) as usize;
        let mut results = self.destinations(&[WORD, Pred][..count], &[]);
        let result = results[0];
        if is_defined.is_some() {
            results[0] = self.register("v", 32);
        }
        self.meet_somehow(
            &format!("shfl.sync.{mode}.b32"),
            &results,
            values![a, b, c],
            mask,
        );
        if let Some(is_defined) = is_defined {
            self.assign(result, "selp.b32", values![results[0], a, is_defined]);
        }
    }

    /// A shuffle's result is undefined unless this predicate holds, or the source is out of range.
    fn source_is_member(&mut self, mode: &str, b: &Value, segment: u64, mask: &Value) -> Register {
        let (lane, b) = (self.special(Special::Lane), b.clone());
        let source = match mode {
            "up" => self.value("sub.u32", values![lane, b]),
            "down" => self.value("add.u32", values![lane, b]),
            "bfly" => self.value("xor.b32", values![lane, b]),
            _ => {
                let start = self.value("and.b32", values![lane, segment]);
                let offset = self.value("and.b32", values![b, 31 - segment]);
                self.value("or.b32", values![start, offset])
            }
        };
        let always = self.value("setp.lt.u32", values![lane, 32_u64]);
        let present = self.ballot(always, mask);
        let shifted = self.value("shr.u32", values![present, source]);
        let bit = self.value("and.b32", values![shifted, 1_u64]);
        self.value("setp.ne.u32", values![bit, 0_u64])
    }

    pub(super) fn ballot(&mut self, predicate: Register, mask: &Value) -> Register {
        let result = self.register("mask", 32);
        self.meet(
            "vote.sync.ballot.b32",
            &[result],
            values![predicate],
            Some(mask),
        );
        result
    }

    /// Now and then, the members meet from the two arms of a branch.
    fn meet_somehow(&mut self, name: &str, results: &[Register], x: Vec<Value>, mask: &Value) {
        if self.random.chance(88) {
            return self.meet(name, results, x, Some(mask));
        }
        let (condition, other, end) = (self.condition(), self.new_label(), self.new_label());
        self.jump(Some((condition, true)), other);
        self.meet(name, results, x.clone(), Some(mask));
        self.jump(None, end);
        self.place_label(other);
        self.observe(self.body.uniform, WORD);
        self.meet(name, results, x, Some(mask));
        self.place_label(end);
    }

    /// Without a mask, it is the block's barrier number 0.
    fn meet(
        &mut self,
        name: &str,
        results: &[Register],
        operands: Vec<Value>,
        mask: Option<&Value>,
    ) {
        let destination = Vec::from_iter(results.iter().map(|&it| self.spell(it))).join("|");
        let sources = match mask {
            Some(mask) => [&operands[..], std::slice::from_ref(mask)].concat(),
            None => [values![0_u64], operands.clone()].concat(),
        };
        let comma = if results.is_empty() { "" } else { ", " };
        let text = format!("{name} {destination}{comma}{};", self.spell_all(&sources));
        let registers = &self.body.function.registers;
        let of_width = |bits| results.iter().copied().find(|&it| registers[it].1 == bits);
        let meeting = Meeting {
            name: name.into(),
            members: mask.cloned(),
            operands,
            result: of_width(32),
            predicate: of_width(1),
        };
        self.push(text, Effect::Meet(meeting));
    }

    pub(super) fn synchronise(&mut self) {
        let size = self.style.block_size();
        let name = self.random.pick(&["bar.sync", "bar.sync", "barrier.sync"]);
        self.meet(name, &[], vec![], None);
        if size.is_multiple_of(32) && !self.style.has_exits && self.random.chance(10) {
            let last = self.body.function.statements.last_mut();
            last.expect("the barrier is there").text = format!("{name} 1, {size};");
        }
    }

    pub(super) fn barrier(&mut self) {
        if self.may_peek() && self.random.chance(70) {
            let size = self.style.block_size().into();
            let distance = self.random.below(size);
            let other = match self.random.below(3) {
                0 => self.below(size),
                1 => self.copy(32, distance.into()),
                _ => {
                    let sum = self.value("add.u32", values![self.body.thread, distance]);
                    self.value("rem.u32", values![sum, size])
                }
            };
            return self.peek(other, Self::synchronise);
        }
        if self.random.chance(30) {
            return self.synchronise();
        }
        let reductions = [("popc.u32", WORD), ("and.pred", Pred), ("or.pred", Pred)];
        let (operation, kind) = self.random.pick(&reductions);
        let (predicate, result) = (self.condition(), self.destination(kind));
        self.meet(
            &format!("bar.red.{operation}"),
            &[result],
            values![predicate],
            None,
        );
    }

    fn may_peek(&self) -> bool {
        !self.in_callee && !self.style.has_exits
    }

    fn peek_within_warp(&mut self) {
        let distance = 1 + self.random.below(31);
        let other = self.value("xor.b32", values![self.body.thread, distance]);
        let last = u64::from(self.style.block_size()) - 1;
        let other = self.value("min.u32", values![other, last]);
        self.peek(other, |it| {
            it.meet("bar.warp.sync", &[], vec![], Company::Block.mask().as_ref());
        });
    }

    /// Writes to the thread's own slot, and reads that of the thread `other` between two waits.
    fn peek(&mut self, other: Register, wait: fn(&mut Self)) {
        let slots = self.body.slots.iter().cloned();
        let slots = slots.filter(|it| matches!(it.space, Space::Global | Space::Shared));
        let own = self.choose(&Vec::from_iter(slots));
        let (offset, word) = (4 * self.random.below(SLOT / 4) as i64, self.word());
        self.store(&own, offset, U32, values![word]);
        wait(self);
        let stride = match own.space {
            Space::Global => self.row_bytes(),
            _ => SLOT,
        };
        let distance = self.value("sub.u32", values![other, self.body.thread]);
        let address = self.value("mad.wide.s32", values![distance, stride, own.address]);
        let theirs = Pointer::new(own.space, address);
        let result = self.destination(WORD);
        self.load(&theirs, offset, U32, vec![result]);
        wait(self);
    }
}
