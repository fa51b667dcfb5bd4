//! Loads and stores, through addresses that are computed in many ways.

use std::fmt;

use zluda_reference::Operand::{Bits, Pred};
use zluda_reference::{Int, U32};

use super::Generator;
use super::body::values;
use crate::program::{Effect, Guard, Place, Register, Value};

/// How many bytes a pointer gives access to. They are aligned to 16.
pub const SLOT: u64 = 32;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Space {
    Generic,
    Global,
    Shared,
    Local,
    Const,
    Param,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Generic => Ok(()),
            _ => f.write_str(&format!(".{self:?}").to_lowercase()),
        }
    }
}

#[derive(Clone)]
pub struct Pointer {
    pub space: Space,
    pub address: Value,
}

impl Pointer {
    pub fn new(space: Space, address: impl Into<Value>) -> Self {
        let address = address.into();
        Self { space, address }
    }
}

impl Generator<'_> {
    pub(super) fn memory(&mut self) {
        let may_count = !self.counters.is_empty() && !self.in_callee;
        match self.random.below(20) {
            0..8 if may_count => self.count(),
            0..6 => self.random_store(),
            6..11 => self.random_load(false),
            11..14 => self.random_load(true),
            14..16 => self.private_atomic(),
            16 => self.walk(),
            17 => self.either_space(),
            _ if self.style.has_generic_addresses => self.redirect(),
            _ => self.random_store(),
        }
    }

    pub(super) fn slot(&mut self) -> Pointer {
        self.choose(&self.body.slots.clone())
    }

    /// The elements of an access, their number, and the width of their registers.
    fn shape(&mut self) -> (Int, usize, u32) {
        let width = self.random.pick(&[16, 32, 32, 64]);
        let is_narrow = self.style.has_narrow_accesses;
        let fits = self.has_data(Bits(width)) && (is_narrow || width > 16);
        let width = if fits { width } else { 32 };
        let bits = match is_narrow {
            true => self.random.pick(&[8, 16, 32, 64]).min(width),
            false => width,
        };
        let signed = self.random.chance(50);
        let count = self.random.pick(&[1, 1, 1, 2, 4]).min(128 / bits);
        (Int { bits, signed }, count as usize, width)
    }

    fn random_load(&mut self, from_table: bool) {
        let (element, count, width) = self.shape();
        let tables = self.tables.iter().cloned();
        let tables = tables.filter(|it| it.space != Space::Param || !self.in_callee);
        let base = match from_table {
            true => self.choose(&Vec::from_iter(tables)),
            false => self.slot(),
        };
        let (pointer, offset) = self.within(base, u64::from(element.bits / 8) * count as u64);
        let kinds = vec![Bits(width); count];
        let results = self.destinations(&kinds, &[]);
        let qualifier = match pointer.space {
            Space::Global if from_table && self.random.chance(50) => ".global.nc".into(),
            _ => self.qualifiers(pointer.space, ".acquire.gpu"),
        };
        let guard = self.occasional_guard();
        self.guarded(guard, |it| {
            it.qualified_load(&qualifier, &pointer, offset, element, results.clone());
            it.collect(&results, &kinds);
        });
    }

    fn random_store(&mut self) {
        let ((element, count, width), base) = (self.shape(), self.slot());
        let (pointer, offset) = self.within(base, u64::from(element.bits / 8) * count as u64);
        let values = (0..count)
            .map(|_| self.source(Bits(width)).into())
            .collect();
        let qualifier = self.qualifiers(pointer.space, ".release.gpu");
        let guard = self.occasional_guard();
        self.guarded(guard, |it| {
            it.qualified_store(&qualifier, &pointer, offset, element, values)
        });
    }

    fn qualifiers(&mut self, space: Space, ordered: &str) -> String {
        let may_order = matches!(space, Space::Global | Space::Shared) && self.random.chance(12);
        let order = self.random.pick(&[".volatile", ".relaxed.cta", ordered]);
        format!("{}{space}", if may_order { order } else { "" })
    }

    pub(super) fn load(&mut self, from: &Pointer, offset: i64, element: Int, to: Vec<Register>) {
        self.qualified_load(&from.space.to_string(), from, offset, element, to);
    }

    pub(super) fn store(&mut self, to: &Pointer, offset: i64, element: Int, values: Vec<Value>) {
        self.qualified_store(&to.space.to_string(), to, offset, element, values);
    }

    fn qualified_load(
        &mut self,
        how: &str,
        from: &Pointer,
        offset: i64,
        element: Int,
        to: Vec<Register>,
    ) {
        let (vector, list) = self.vector(&Vec::from_iter(to.iter().map(|&it| it.into())));
        let (address, place) = self.place(from, offset, element);
        let text = format!("ld{how}{vector}.{element} {list}, {address};");
        self.push(text, Effect::Load(place, to));
    }

    fn qualified_store(
        &mut self,
        how: &str,
        to: &Pointer,
        offset: i64,
        element: Int,
        values: Vec<Value>,
    ) {
        let (vector, list) = self.vector(&values);
        let (address, place) = self.place(to, offset, element);
        let text = format!("st{how}{vector}.{element} {address}, {list};");
        self.push(text, Effect::Store(place, values));
    }

    /// The modifier and the operand.
    fn vector(&self, values: &[Value]) -> (String, String) {
        match values.len() {
            1 => (String::new(), self.spell_all(values)),
            count => (
                format!(".v{count}"),
                format!("{{{}}}", self.spell_all(values)),
            ),
        }
    }

    pub(super) fn place(&self, pointer: &Pointer, offset: i64, element: Int) -> (String, Place) {
        let base = pointer.address.clone();
        let text = format!("[{}+{offset}]", self.spell(base.clone()));
        (
            text,
            Place {
                base,
                offset,
                element,
            },
        )
    }

    /// An address and a displacement for `size` bytes somewhere in the slot at `base`.
    pub(super) fn within(&mut self, base: Pointer, size: u64) -> (Pointer, i64) {
        let mut offset = (size * self.random.below(SLOT / size)) as i64;
        if self.random.chance(25) {
            return (base, offset);
        }
        let (mut space, at) = (base.space, self.temporary("at", 64));
        self.assign(at, "mov.u64", vec![base.address]);
        let is_castable = |space| {
            self.style.has_generic_addresses && !matches!(space, Space::Generic | Space::Param)
        };
        let is_castable = is_castable(space);
        let is_cast = is_castable && self.random.chance(40);
        if is_cast {
            self.assign(at, &format!("cvta{space}.u64"), values![at]);
        }
        if self.random.chance(80) {
            offset = self.index(at, size);
        }
        // Only an address within the window can be cast back.
        if is_cast && offset == 0 && self.random.chance(50) {
            self.assign(at, &format!("cvta.to{space}.u64"), values![at]);
        } else if is_cast {
            space = Space::Generic;
        }
        // The compiler refuses 32-bit addresses in the other spaces as unsupported.
        let is_short = matches!(space, Space::Shared | Space::Local);
        // As in a loop that LLVM has rewritten, the register alone may point outside the object.
        let excess = self.random.pick(&[0, 0, 0, 0, 16, 4096, -16, -4096_i64]);
        if is_short && self.random.chance(30) {
            let short = self.temporary("at", 32);
            self.assign(short, "cvt.u32.u64", values![at]);
            self.assign(short, "add.u32", values![short, u64::from(excess as u32)]);
            return (Pointer::new(space, short), offset - excess);
        }
        if excess != 0 {
            self.assign(at, "add.u64", values![at, excess as u64]);
        }
        (Pointer::new(space, at), offset - excess)
    }

    /// Moves `at` by a distance that depends on the data, and gives the displacement for it.
    fn index(&mut self, at: Register, size: u64) -> i64 {
        let word = match self.random.chance(20) {
            true => self.body.uniform,
            false => self.word(),
        };
        let bytes = |it: &mut Self, limit: u64| {
            let bytes = it.value("and.b32", values![word, limit - size]);
            it.value("cvt.u64.u32", values![bytes])
        };
        let last = (SLOT - size) as i64;
        let (name, operands, offset) = match self.random.below(6) {
            0 => ("add.u64", values![at, bytes(self, SLOT)], 0),
            1 => ("add.u64", values![bytes(self, SLOT), at], 0),
            2 => ("sub.u64", values![at, bytes(self, SLOT)], last),
            3 => ("xor.b64", values![at, bytes(self, 16)], 16),
            4 => {
                let negative = self.value("or.b32", values![word, (1 << 32) - SLOT / size]);
                ("mad.wide.s32", values![negative, size, at], SLOT as i64)
            }
            _ => {
                let index = self.value("and.b32", values![word, SLOT / size - 1]);
                ("mad.wide.u32", values![index, size, at], 0)
            }
        };
        self.assign(at, name, operands);
        offset
    }

    /// A loop over a slot's words, which ends on a comparison of addresses.
    fn walk(&mut self) {
        let (Pointer { space, address }, words) = (self.slot(), self.below(SLOT / 4));
        let at = self.value("mov.u64", vec![address]);
        let last = self.value("mad.wide.u32", values![words, 4_u64, at]);
        let (pointer, start, word) = (Pointer::new(space, at), self.new_label(), self.word());
        let loaded = self.register("v", 32);
        self.place_label(start);
        self.load(&pointer, 0, U32, vec![loaded]);
        self.store(&pointer, 0, U32, values![word]);
        self.assign(word, "add.u32", values![word, loaded]);
        let name = self.random.pick(&["setp.lt.u64", "setp.ne.u64"]);
        let again = self.value(name, values![at, last]);
        self.assign(at, "add.u64", values![at, 4_u64]);
        self.jump(Some((again, true)), start);
    }

    /// One register holds an address in either of two state spaces.
    fn either_space(&mut self) {
        let (first, second, condition) = (self.slot(), self.slot(), self.condition());
        let (at, offset) = (
            self.temporary("at", 64),
            4 * self.random.below(SLOT / 4) as i64,
        );
        let [p, q] = [&first, &second].map(|it| it.address.clone());
        if self.random.chance(50) {
            self.assign(at, "selp.b64", values![p, q, condition]);
        } else {
            let distance = self.value("sub.u64", values![q, p.clone()]);
            self.assign(at, "mov.u64", vec![p]);
            self.guarded(Some((condition, false)), |it| {
                it.assign(at, "add.u64", values![at, distance]);
            });
        }
        let (word, result) = (self.word(), self.destination(Bits(32)));
        let guard = |truth| -> Option<Guard> { Some((condition, truth)) };
        self.guarded(guard(true), |it| {
            it.store(&Pointer::new(first.space, at), offset, U32, values![word]);
        });
        self.guarded(guard(false), |it| {
            it.load(&Pointer::new(second.space, at), offset, U32, vec![result]);
        });
    }

    /// A generic address of one of the thread's slots.
    pub(super) fn generic_slot(&mut self) -> Register {
        let Pointer { space, address } = self.slot();
        match space {
            Space::Generic => self.value("mov.u64", vec![address]),
            _ => self.value(&format!("cvta{space}.u64"), vec![address]),
        }
    }

    /// Lets the generic pointer go elsewhere, in some threads.
    fn redirect(&mut self) {
        let generic = self.body.slots.iter().find(|it| it.space == Space::Generic);
        let Some(&Pointer {
            address: Value::Register(pointer),
            ..
        }) = generic
        else {
            panic!("a function with generic addresses has a generic pointer");
        };
        let operands = values![self.generic_slot(), pointer, self.source(Pred)];
        self.assign(pointer, "selp.b64", operands);
    }
}
