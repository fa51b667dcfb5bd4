//! Statements that compute within one thread.

use zluda_reference::Operand::{self, Amount, Below, Bits, Float, Pair, Pred};
use zluda_reference::{Form, has};

use super::Generator;
use super::body::values;
use super::catalogue::name;
use super::style::register_kind;
use crate::program::{Guard, Register, Value};

impl Generator<'_> {
    pub(super) fn arithmetic(&mut self) {
        let families = &self.style.families;
        let family = &families[self.random.below(families.len() as u64) as usize];
        let form = self.choose(family);
        let positions = 0..form.inputs.len();
        let operands: Vec<_> = positions.map(|at| self.operand(&form, at)).collect();

        // A sequence may write a result before it has read all its operands.
        let is_single = form.text.matches(';').count() == 1;
        let register = |value: &Value| match *value {
            Value::Register(register) if !is_single => Some(register),
            _ => None,
        };
        let taken: Vec<_> = operands.iter().filter_map(register).collect();
        let kinds: Vec<_> = form.outputs.iter().map(|&it| register_kind(it)).collect();
        let results = self.destinations(&kinds, &taken);
        let may_skip = is_single && results.iter().all(|&it| self.is_datum(it));
        let guard = self.occasional_guard().filter(|_| may_skip);
        self.guarded(guard, |it| it.compute(form, results.clone(), operands));
        self.collect(&results, &kinds);
    }

    pub(super) fn occasional_guard(&mut self) -> Option<Guard> {
        let guarded = self.random.chance(12);
        guarded.then(|| (self.source(Pred), self.random.chance(50)))
    }

    fn operand(&mut self, form: &Form, position: usize) -> Value {
        let (kind, name) = (form.inputs[position], name(form));
        let is_real = matches!(kind, Float(_) | Pair(_));
        let is_divisor = position == 1 && !is_real && (has(name, "div") || has(name, "rem"));
        let constant_share = if position == 0 { 8 } else { 25 };
        if kind != Pred && self.random.chance(constant_share) {
            let number = self.number(kind).max(is_divisor.into());
            return match kind.literal(number).filter(|_| form.takes_literals) {
                Some(text) => Value::Constant(text, number),
                None => self.copy(kind.bits(), number.into()).into(),
            };
        }
        let integer = Bits(kind.bits());
        let shows_nans = has(name, "copysign") || has(name, "xorsign");
        match kind {
            _ if is_divisor => {
                let odd = values![self.source(integer), 1_u64];
                self.value(&format!("or.b{}", kind.bits()), odd)
            }
            Below(limit) => self.below(limit.into()),
            Amount if self.random.chance(80) => {
                let limit = self.random.pick(&[16, 32, 32, 64, 128]);
                self.below(limit)
            }
            _ if is_real && shows_nans => {
                let source = self.source(kind);
                self.settled(source, kind)
            }
            _ if is_real && self.has_data(integer) && self.random.chance(8) => self.source(integer),
            _ => self.source(register_kind(kind)),
        }
        .into()
    }

    pub(super) fn copy(&mut self, bits: u32, value: Value) -> Register {
        self.value(&format!("mov.b{bits}"), vec![value])
    }

    /// Often one at the edge of its range.
    pub(super) fn number(&mut self, kind: Operand) -> u64 {
        match (self.random.below(8), kind) {
            (0, Float(_) | Pair(_) | Bits(_)) => self.random.pick(&kind.identities()),
            (0..3, _) => self.random.pick(&kind.edges()),
            _ => kind.random(&mut self.random),
        }
    }

    /// A number from the data that is below `limit`.
    pub(super) fn below(&mut self, limit: u64) -> Register {
        let word = self.word();
        match limit.is_power_of_two() {
            true => self.value("and.b32", values![word, limit - 1]),
            false => self.value("rem.u32", values![word, limit]),
        }
    }
}
