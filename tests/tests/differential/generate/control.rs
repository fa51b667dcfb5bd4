//! Branches, loops, irreducible control flow and early exits.

use zluda_reference::Operand::{Bits, Pred};

use super::body::values;
use super::{Company, Generator};
use crate::program::{Effect, Guard, Label, Register, Special};

impl Generator<'_> {
    /// A predicate that may differ between the lanes of a warp.
    pub(super) fn condition(&mut self) -> Register {
        match self.random.below(5) {
            0 => self.source(Pred),
            1 => {
                let special = self.random.pick(&[Special::Column, Special::Lane]);
                let limit = self.random.pick(&[1_u64, 5, 16, 32, 40, 64]);
                let operands = values![self.special(special), limit];
                self.value("setp.lt.u32", operands)
            }
            2 => {
                let operands = values![self.word(), self.word()];
                let name = self.random.pick(&["setp.lt.s32", "setp.ge.u32"]);
                self.value(name, operands)
            }
            _ => {
                let word = self.word();
                self.some_bit(word)
            }
        }
    }

    fn some_bit(&mut self, word: Register) -> Register {
        let bit = 1_u64 << self.random.below(32);
        let masked = self.value("and.b32", values![word, bit]);
        self.value("setp.ne.u32", values![masked, 0_u64])
    }

    /// One arm or two.
    pub(super) fn branch(&mut self, company: &Company) {
        let (condition, companies) = self.parting(company);
        let (other, end) = (self.new_label(), self.new_label());
        self.jump(Some((condition, false)), other);
        self.statements(3, &companies[0]);
        if self.random.chance(50) {
            self.jump(None, end);
            self.place_label(other);
            self.statements(2, &companies[1]);
            self.place_label(end);
        } else {
            self.place_label(other);
        }
    }

    /// A predicate, and who goes on together if it holds and if it does not.
    fn parting(&mut self, company: &Company) -> (Register, [Company; 2]) {
        if self.random.chance(25) {
            let condition = self.some_bit(self.body.uniform);
            return (condition, [company.clone(), company.clone()]);
        }
        let condition = self.condition();
        let Some(mask) = company.mask().filter(|_| self.style.weights.exchange > 0) else {
            return (condition, [Company::Unknown, Company::Unknown]);
        };
        let taken = self.ballot(condition, &mask);
        let others = self.value("xor.b32", values![taken, mask]);
        (
            condition,
            [taken, others].map(|it| Company::Lanes(it.into())),
        )
    }

    /// A loop of up to four turns.
    pub(super) fn repetition(&mut self, company: &Company) {
        let diverges = self.random.chance(55);
        let turns = match (diverges, self.random.chance(50)) {
            (true, _) => self.below(4),
            (false, true) => self.value("and.b32", values![self.body.uniform, 3_u64]),
            (false, false) => {
                let turns = 1 + self.random.below(3);
                self.copy(32, turns.into())
            }
        };
        let exchanges = diverges && self.style.weights.exchange > 0;
        let mask = company.mask().filter(|_| exchanges);
        let mask = mask.map(|mask| self.copy(32, mask));
        let inside = match mask {
            Some(mask) => Company::Lanes(mask.into()),
            None if diverges => Company::Unknown,
            None => company.clone(),
        };

        let (start, latch, end) = (self.new_label(), self.new_label(), self.new_label());
        self.place_label(start);
        if self.random.chance(40) {
            self.push(".pragma \"nounroll\";".into(), Effect::Nothing);
        }
        self.statements(2, &inside);
        if matches!(inside, Company::Unknown) && self.random.chance(60) {
            let (condition, target) = (self.condition(), self.random.pick(&[latch, end]));
            self.jump(Some((condition, true)), target);
            self.statement(&inside);
        }
        self.place_label(latch);
        let word = self.word();
        self.assign(word, "add.u32", values![word, turns]);
        self.assign(turns, "sub.u32", values![turns, 1_u64]);
        let again = self.value("setp.ge.s32", values![turns, 0_u64]);
        if let Some(mask) = mask {
            let staying = self.ballot(again, &mask.into());
            self.assign(mask, "mov.b32", values![staying]);
        }
        self.jump(Some((again, true)), start);
        self.place_label(end);
    }

    /// Blocks that jump to each other at random, with two ways in, until a thread's fuel is spent.
    pub(super) fn tangle(&mut self) {
        let count = 2 + self.random.below(3);
        let labels: Vec<_> = (0..count).map(|_| self.new_label()).collect();
        let (end, steps) = (self.new_label(), 3 + self.random.below(5));
        let fuel = self.copy(32, steps.into());
        let entry = (self.condition(), true);
        self.jump(Some(entry), labels[1]);
        for &label in &labels {
            self.place_label(label);
            self.statement(&Company::Unknown);
            self.observe(fuel, Bits(32));
            self.assign(fuel, "sub.u32", values![fuel, 1_u64]);
            let is_spent = self.value("setp.le.s32", values![fuel, 0_u64]);
            self.jump(Some((is_spent, true)), end);
            if self.random.chance(20) {
                self.switch(&labels);
            } else {
                let (guard, target) = ((self.condition(), true), self.random.pick(&labels));
                self.jump(Some(guard), target);
            }
        }
        if self.random.chance(60) {
            self.jump(None, labels[0]);
        }
        self.place_label(end);
    }

    fn switch(&mut self, labels: &[Label]) {
        let targets: Vec<_> = (0..4).map(|_| self.random.pick(labels)).collect();
        let names = Vec::from_iter(targets.iter().map(|it| format!("L{it}"))).join(", ");
        let (table, index) = (self.new_label(), self.below(4));
        self.push(
            format!("L{table}: .branchtargets {names};"),
            Effect::Nothing,
        );
        let text = format!("brx.idx {}, L{table};", self.spell(index));
        self.push(text, Effect::Switch(index, targets));
    }

    /// About a quarter of the threads end.
    pub(super) fn early_exit(&mut self) {
        let operands = values![self.condition(), self.condition()];
        let guard: Guard = (self.value("and.pred", operands), true);
        let returns = !self.in_callee && self.random.chance(50);
        let text = if returns { "ret;" } else { "exit;" };
        self.guarded(Some(guard), |it| it.push(text.into(), Effect::Exit));
    }
}
