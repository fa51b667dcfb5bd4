//! Forward jumps among small blocks that each give one register a value, as a `switch` and `&&` make them.
//!
//! Most of those values cost no instruction, so a back end feels free to move them.

use zluda_reference::Operand::Bits;
use zluda_reference::U32;

use super::Generator;
use super::body::values;
use crate::program::{Label, Register, Special, Value};

/// An instruction's name and operands.
type Recipe = (String, Vec<Value>);

impl Generator<'_> {
    pub(super) fn dispatch(&mut self) {
        let bits = self.random.pick(&[32, 32, 64]);
        let result = self.copy(bits, 7_u64.into());
        let recipes = self.recipes(result, bits);
        let key = self.below(8);
        let count = 3 + self.random.below(5) as usize;
        let labels = Vec::from_iter((0..=count).map(|_| self.new_label()));
        let end = labels[count];

        let cases = 1 + self.random.below(4);
        self.jumps(cases, key, &labels[1..]);
        for (index, &label) in labels[..count].iter().enumerate() {
            self.place_label(label);
            // A store keeps the branch from becoming a selection.
            if let Some(slot) = self.body.slots.first().cloned()
                && self.random.chance(70)
            {
                let offset = 4 * self.random.below(8) as i64;
                self.store(&slot, offset, U32, values![key]);
            }
            let (name, operands) = self.choose(&recipes);
            self.assign(result, &name, operands);
            let (later, cases) = (&labels[index + 1..], self.random.pick(&[0, 0, 0, 1, 2]));
            self.jumps(cases, key, later);
            let anywhere = self.random.pick(later);
            let next = self.random.pick(&[end, end, later[0], anywhere]);
            self.jump(None, next);
        }
        self.place_label(end);
        self.observe(result, Bits(bits));
    }

    /// A few ways to set `result`. What an optimiser may do depends on whether a value was loaded.
    fn recipes(&mut self, result: Register, bits: u32) -> Vec<Recipe> {
        let word = match self.random.chance(50) {
            true => self.word(),
            false => self.special(Special::Column),
        };
        let wide = self.value("mul.wide.u32", values![word, 0x9e37_79b1_u64]);
        let real = self.value(&format!("cvt.rn.f{bits}.u32"), values![word]);
        let (resize, other, same) = match bits {
            32 => ("cvt.u32.u64", wide, word),
            _ => ("cvt.u64.u32", word, wide),
        };
        let negative = self.value(&format!("or.b{bits}"), values![real, 1_u64 << (bits - 1)]);
        let all = [
            (resize.into(), values![other]),
            (format!("abs.f{bits}"), values![negative]),
            (format!("neg.f{bits}"), values![real]),
            (format!("mov.b{bits}"), values![real]),
            (format!("mov.b{bits}"), values![same]),
            (format!("mov.b{bits}"), values![result]),
            (format!("add.u{bits}"), values![result, same]),
        ];
        let count = 2 + self.random.below(3);
        Vec::from_iter((0..count).map(|_| self.choose(&all)))
    }

    fn jumps(&mut self, count: u64, key: Register, targets: &[Label]) {
        for _ in 0..count {
            let case = self.random.below(8);
            let condition = match self.random.chance(75) {
                true => self.value("setp.eq.u32", values![key, case]),
                false => self.condition(),
            };
            let target = self.random.pick(targets);
            self.jump(Some((condition, true)), target);
        }
    }
}
