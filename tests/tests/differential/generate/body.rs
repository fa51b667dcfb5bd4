//! A function in the making: its registers, and the ways to append statements.

use std::rc::Rc;

use zluda_reference::Form;
use zluda_reference::Operand::{self, Bits, Pred};

use super::Generator;
use super::memory::Pointer;
use crate::program::{Effect, Function, Guard, Label, Register, Special, Statement, Value};

/// Values, from registers and `u64`s.
macro_rules! values {
    ($($value:expr),*) => { vec![$(crate::program::Value::from($value)),*] };
}
pub(super) use values;

#[derive(Default)]
pub struct Body {
    pub function: Function,
    pub data: Vec<Datum>,
    pub checksum: Register,
    /// Holds the same random number in all threads of a block.
    pub uniform: Register,
    /// Each points to memory that only this thread writes.
    pub slots: Vec<Pointer>,
    /// The kernel's buffer, and the thread's number in its block. A callee has neither.
    pub buffer: Register,
    pub thread: Register,
    /// For the statements that are appended now.
    pub guard: Option<Guard>,
    pub depth: u32,
    labels: usize,
}

/// A register for the values under test.
pub struct Datum {
    pub register: Register,
    pub kind: Operand,
    pub is_unread: bool,
}

impl Generator<'_> {
    pub(super) fn register(&mut self, stem: &str, bits: u32) -> Register {
        let registers = &mut self.body.function.registers;
        registers.push((format!("%{stem}{}", registers.len()), bits));
        registers.len() - 1
    }

    /// A register that is good until the next call with this stem and width.
    pub(super) fn temporary(&mut self, stem: &str, bits: u32) -> Register {
        let prefix = format!("%{stem}");
        let mut registers = self.body.function.registers.iter();
        let found = registers.position(|it| it.1 == bits && it.0.starts_with(&prefix));
        let found = found.filter(|_| self.style.reuses_temporaries);
        found.unwrap_or_else(|| self.register(stem, bits))
    }

    pub(super) fn spell(&self, value: impl Into<Value>) -> String {
        self.body.function.spell(&value.into())
    }

    pub(super) fn spell_all(&self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|it| self.body.function.spell(it))).join(", ")
    }

    pub(super) fn push(&mut self, text: String, effect: Effect) {
        let guard = self.body.guard;
        let statement = Statement {
            text,
            guard,
            effect,
        };
        self.body.function.statements.push(statement);
    }

    pub(super) fn guarded(&mut self, guard: Option<Guard>, write: impl FnOnce(&mut Self)) {
        self.body.guard = guard;
        write(self);
        self.body.guard = None;
    }

    pub(super) fn compute(&mut self, form: Rc<Form>, results: Vec<Register>, operands: Vec<Value>) {
        let mut text = form.text.clone();
        let all = results.iter().map(|&it| it.into()).chain(operands.clone());
        for (index, value) in all.enumerate() {
            text = text.replace(&format!("${index}"), &self.spell(value));
        }
        if text.matches(';').count() > 1 {
            text = format!("{{ {text} }}");
        }
        self.push(text, Effect::Compute(form, results, operands));
    }

    /// The instruction `name`, with its result in a given register.
    pub(super) fn assign(&mut self, result: Register, name: &str, operands: Vec<Value>) {
        self.compute(self.catalogue.named(name), vec![result], operands);
    }

    /// The instruction `name`, with its result in a new register.
    pub(super) fn value(&mut self, name: &str, operands: Vec<Value>) -> Register {
        let result = self.register("v", self.catalogue.named(name).outputs[0].bits());
        self.assign(result, name, operands);
        result
    }

    pub(super) fn special(&mut self, special: Special) -> Register {
        self.value("mov.u32", vec![Value::Special(special)])
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.body.labels += 1;
        self.body.labels
    }

    pub(super) fn place_label(&mut self, label: Label) {
        self.push(format!("L{label}:"), Effect::Label(label));
    }

    pub(super) fn jump(&mut self, guard: Option<Guard>, label: Label) {
        self.guarded(guard, |it| {
            it.push(format!("bra L{label};"), Effect::Jump(label))
        });
    }

    pub(super) fn has_data(&self, kind: Operand) -> bool {
        self.body.data.iter().any(|datum| datum.kind == kind)
    }

    /// An index into the data, for which `is_unread` is mostly as `prefers_unread` says.
    fn datum(&mut self, kind: Operand, prefers_unread: bool, taken: &[Register]) -> Option<usize> {
        let data = &self.body.data;
        let fits =
            |&index: &usize| data[index].kind == kind && !taken.contains(&data[index].register);
        let mut all: Vec<_> = (0..data.len()).filter(fits).collect();
        let preferred = |&index: &usize| data[index].is_unread == prefers_unread;
        if all.iter().any(preferred) && self.random.chance(75) {
            all.retain(preferred);
        }
        (!all.is_empty()).then(|| self.random.pick(&all))
    }

    /// A register of data to read.
    pub(super) fn source(&mut self, kind: Operand) -> Register {
        let index = self.datum(kind, true, &[]).expect("the kind has registers");
        self.body.data[index].is_unread = false;
        self.body.data[index].register
    }

    pub(super) fn word(&mut self) -> Register {
        self.source(Bits(32))
    }

    /// Different registers of data to write, none of them among `taken`. Where those run out, new ones
    /// stand in, for [`Self::collect`] to put into the checksum.
    pub(super) fn destinations(&mut self, kinds: &[Operand], taken: &[Register]) -> Vec<Register> {
        let mut chosen = taken.to_vec();
        for &kind in kinds {
            let Some(index) = self.datum(kind, false, &chosen) else {
                chosen.push(self.register("spare", kind.bits()));
                continue;
            };
            let datum = &mut self.body.data[index];
            chosen.push(datum.register);
            if std::mem::replace(&mut datum.is_unread, true) {
                self.observe(self.body.data[index].register, kind);
            }
        }
        chosen.split_off(taken.len())
    }

    pub(super) fn destination(&mut self, kind: Operand) -> Register {
        self.destinations(&[kind], &[])[0]
    }

    /// Follows an instruction whose results [`Self::destinations`] chose, under the same guard.
    pub(super) fn collect(&mut self, results: &[Register], kinds: &[Operand]) {
        for (&result, &kind) in results.iter().zip(kinds) {
            if !self.is_datum(result) {
                self.observe(result, kind);
            }
        }
    }

    pub(super) fn is_datum(&self, register: Register) -> bool {
        self.body.data.iter().any(|it| it.register == register)
    }

    /// A copy of a register's value as an integer, with no bit left open.
    pub(super) fn settled(&mut self, register: Register, kind: Operand) -> Register {
        match kind {
            Bits(_) => register,
            Pred => self.value("selp.b32", values![1_u64, 0_u64, register]),
            _ => {
                let result = self.register("v", kind.bits());
                self.compute(
                    self.catalogue.settling(kind),
                    vec![result],
                    values![register],
                );
                result
            }
        }
    }

    /// Mixes a register into the checksum.
    pub(super) fn observe(&mut self, register: Register, kind: Operand) {
        let bits = self.settled(register, kind);
        let words = match kind.bits() {
            16 => vec![self.value("cvt.u32.u16", values![bits])],
            64 => {
                let high = self.value("shr.u64", values![bits, 32_u64]);
                [bits, high]
                    .map(|it| self.value("cvt.u32.u64", values![it]))
                    .into()
            }
            _ => vec![bits],
        };
        let checksum = self.body.checksum;
        for word in words {
            self.assign(
                checksum,
                "mad.lo.u32",
                values![checksum, 0x9e37_79b1_u64, word],
            );
        }
    }
}
