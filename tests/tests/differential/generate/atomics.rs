//! Atomics: any kind on a thread's own memory, and those that commute on counters that all share.

use zluda_reference::Operand::Bits;
use zluda_reference::{Format, Int, Round, S32, S64, U32, U64};

use super::Generator;
use super::body::values;
use super::memory::{Pointer, SLOT, Space};
use crate::program::{Effect, Register, Scope, Update, Value};

/// The modifiers, the type, and the meaning.
type Operation = (&'static str, Int, Update);

const ADD: Update = |_, old, [b, _]| old.wrapping_add(b);
const MIN: Update = |int, old, [b, _]| int.wrap(int.value(old).min(int.value(b)));
const MAX: Update = |int, old, [b, _]| int.wrap(int.value(old).max(int.value(b)));
const SWAP: Update = |_, old, [b, c]| if old == b { c } else { old };
const EXCHANGE: Update = |_, _, [b, _]| b;

const COMMUTING: [Operation; 10] = [
    ("add.u32", U32, ADD),
    ("add.u64", U64, ADD),
    ("min.s32", S32, MIN),
    ("min.u64", U64, MIN),
    ("max.u32", U32, MAX),
    ("max.s64", S64, MAX),
    ("and.b32", U32, |_, old, [b, _]| old & b),
    ("or.b64", U64, |_, old, [b, _]| old | b),
    ("xor.b32", U32, |_, old, [b, _]| old ^ b),
    ("xor.b64", U64, |_, old, [b, _]| old ^ b),
];

/// These commute on small whole numbers, whose sums are exact.
const REAL_SUMS: [Operation; 2] = [
    ("add.f32", U32, |_, old, [b, _]| {
        Format::F32.add(old, b, Round::NearestTiesToEven)
    }),
    ("add.f64", U64, |_, old, [b, _]| {
        Format::F64.add(old, b, Round::NearestTiesToEven)
    }),
];

const ORDERED: [Operation; 6] = [
    ("exch.b32", U32, EXCHANGE),
    ("exch.b64", U64, EXCHANGE),
    ("cas.b32", U32, SWAP),
    ("cas.b64", U64, SWAP),
    (
        "inc.u32",
        U32,
        |_, old, [b, _]| if old >= b { 0 } else { old + 1 },
    ),
    ("dec.u32", U32, |_, old, [b, _]| {
        if old == 0 || old > b { b } else { old - 1 }
    }),
];

/// A slot that starts as zeros, and in which all threads do the same operation.
#[derive(Clone)]
pub struct Counter {
    pointer: Pointer,
    /// None if it has a lock in its first word, which guards the second.
    operation: Option<Operation>,
}

impl Generator<'_> {
    pub(super) fn private_atomic(&mut self) {
        // A generic pointer may lead to local memory, which has no atomics.
        let slots = self.body.slots.iter().cloned();
        let slots = slots.filter(|it| matches!(it.space, Space::Global | Space::Shared));
        let slots: Vec<_> = slots.collect();
        let all = COMMUTING.into_iter().chain(ORDERED);
        let operations: Vec<_> = all.filter(|it| self.has_data(Bits(it.1.bits))).collect();
        if slots.is_empty() {
            return self.arithmetic();
        }
        let (operation, base) = (self.random.pick(&operations), self.choose(&slots));
        let kind = Bits(operation.1.bits);
        let at = self.within(base, (kind.bits() / 8).into());
        let operands = [self.source(kind).into(), self.source(kind).into()];
        let result = self.destination(kind);
        self.atomic(operation, at, Some(result), operands);
    }

    /// Without a `result`, one may be asked for and not used.
    fn atomic(
        &mut self,
        operation: Operation,
        at: (Pointer, i64),
        result: Option<Register>,
        x: [Value; 2],
    ) {
        let ((name, int, update), (pointer, offset)) = (operation, at);
        let scope = self
            .random
            .pick(&["", "", ".relaxed.gpu", ".relaxed.sys", ".release.gpu"]);
        let unused = self.random.chance(50).then(|| self.register("v", int.bits));
        let (address, place) = self.place(&pointer, offset, int);
        let operands = self.spell_all(&x[..if name.starts_with("cas") { 2 } else { 1 }]);
        let name = format!("{scope}{}.{name}", pointer.space);
        let text = match result.or(unused) {
            Some(result) => format!("atom{name} {}, {address}, {operands};", self.spell(result)),
            None => format!("red{name} {address}, {operands};"),
        };
        self.push(text, Effect::Atomic(place, update, result, x));
    }

    /// Sets up a counter at `offset` in the buffer, and perhaps one in shared memory.
    pub(super) fn start_counters(&mut self, offset: u64) {
        let global = self.value("add.u64", values![self.body.buffer, offset]);
        let mut pointers = vec![Pointer::new(Space::Global, global)];
        if !self.style.has_exits && self.random.chance(50) {
            self.variables
                .push(format!(".shared .align 16 .b8 counter[{SLOT}];"));
            let address = self.region("counter", Scope::Block, vec![0; SLOT as usize]);
            let shared = Pointer::new(Space::Shared, address);
            let is_first = self.value("setp.eq.u32", values![self.body.thread, 0_u64]);
            self.guarded(Some((is_first, true)), |it| {
                it.store(&shared, 0, U64, values![0_u64, 0_u64]);
                it.store(&shared, 16, U64, values![0_u64, 0_u64]);
            });
            self.synchronise();
            pointers.push(shared);
        }
        for pointer in pointers {
            let operation = self.random.pick(&[&COMMUTING[..], &REAL_SUMS].concat());
            let operation = (!self.style.has_lock).then_some(operation);
            self.counters.push(Counter { pointer, operation });
        }
    }

    /// Brings the counter in shared memory into the checksum.
    pub(super) fn read_counters(&mut self) {
        if let Some(counter) = self.counters.get(1).cloned() {
            self.synchronise();
            self.observe_slot(&counter.pointer);
        }
    }

    pub(super) fn count(&mut self) {
        let Counter { pointer, operation } = self.choose(&self.counters.clone());
        let Some(operation @ (name, int, _)) = operation else {
            return self.count_under_lock(&pointer);
        };
        let at = self.within(pointer, (int.bits / 8).into());
        let operand = match name.split_once(".f") {
            Some((_, bits)) => {
                let small = self.below(16);
                self.value(&format!("cvt.rn.f{bits}.u32"), values![small])
            }
            None if int.bits == 32 => self.word(),
            None => {
                let factors = values![self.word(), self.word()];
                self.value("mul.wide.s32", factors)
            }
        };
        let guard = self.occasional_guard();
        self.guarded(guard, |it| {
            it.atomic(operation, at, None, [operand.into(), operand.into()])
        });
    }

    fn count_under_lock(&mut self, counter: &Pointer) {
        let (retry, word) = (self.new_label(), self.word());
        let [held, total] = [(); 2].map(|()| self.register("v", 32));
        let (lock, [zero, one]) = ((counter.clone(), 0), [0_u64, 1].map(Value::from));
        self.place_label(retry);
        self.atomic(
            ("cas.b32", U32, SWAP),
            lock.clone(),
            Some(held),
            [zero.clone(), one],
        );
        let is_held = self.value("setp.ne.u32", values![held, 0_u64]);
        self.jump(Some((is_held, true)), retry);
        self.push("membar.gl;".into(), Effect::Nothing);
        self.load(counter, 4, U32, vec![total]);
        self.assign(total, "add.u32", values![total, word]);
        self.store(counter, 4, U32, values![total]);
        self.push("membar.gl;".into(), Effect::Nothing);
        self.atomic(
            ("exch.b32", U32, EXCHANGE),
            lock,
            Some(held),
            [zero.clone(), zero],
        );
    }
}
