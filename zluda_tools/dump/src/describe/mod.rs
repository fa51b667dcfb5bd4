//! Turns C values into JSON, by what `cuda.h` says of their types.
//!
//! [`types`] holds those facts as data. [`roles`] adds what a signature does not say: which pointers
//! lead to results, and which to arrays.

pub mod roles;
pub mod types;

use std::ffi::{CStr, c_char};
use std::slice;

use crate::json::Json;
use types::{Field, Kind, Type};

/// Of a longer array, the log has only the start.
const MAX_ELEMENTS: usize = 64;

/// A C value in memory.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    of: &'static Type,
    bytes: &'a [u8],
}

impl<'a> Value<'a> {
    /// # Safety
    ///
    /// `address` must point to a value of that type, which stays as it is for `'a`. A `const char *`
    /// in it must be null or a string, and a launch's configuration must have its attributes.
    pub unsafe fn new(of: &'static Type, address: *const u8) -> Self {
        // SAFETY: The caller's promise.
        let bytes = unsafe { slice::from_raw_parts(address, of.size) };
        Self { of, bytes }
    }

    /// The value of an integer or a pointer, extended with zeros.
    pub fn bits(self) -> u64 {
        let from_highest = self.bytes.iter().rev();
        from_highest.fold(0, |bits, &byte| (bits << 8) | u64::from(byte))
    }

    fn signed(self) -> i64 {
        let unused = 64 - 8 * self.bytes.len();
        (self.bits() << unused).cast_signed() >> unused
    }

    /// An integer as a number of things, of which a negative one gives none.
    pub fn count(self) -> usize {
        match self.of.kind {
            Kind::Signed => self.signed().max(0) as usize,
            _ => self.bits() as usize,
        }
    }

    pub fn pointer<T>(self) -> *mut T {
        self.bits() as *mut T
    }

    /// The string that a `const char *` points to.
    pub fn text(self) -> Option<&'a CStr> {
        let start = self.pointer::<c_char>();
        // SAFETY: `new` was promised this.
        (self.of.is_string() && !start.is_null()).then(|| unsafe { CStr::from_ptr(start) })
    }

    /// The element at `index` of what a pointer points to, unless it is null.
    ///
    /// # Safety
    ///
    /// As for [`Self::new`], for that element.
    pub unsafe fn target(self, index: usize) -> Option<Self> {
        let (of, start) = (self.of.target()?, self.pointer::<u8>());
        // SAFETY: The caller's promise.
        (!start.is_null()).then(|| unsafe { Self::new(of, start.add(index * of.size)) })
    }

    pub fn write(self, json: &mut Json) {
        match self.of.kind {
            Kind::Signed | Kind::Char => json.integer(self.signed()),
            Kind::Unsigned => json.integer(self.bits()),
            Kind::Float => json.float(f32::from_bits(self.bits() as u32)),
            Kind::Address | Kind::Pointer { .. } => match (self.text(), self.bits()) {
                (Some(text), _) => json.text(text.to_bytes()),
                (None, 0) => json.null(),
                (None, address) => json.hexadecimal(address),
            },
            Kind::Enumeration(constants) => {
                let bits = self.bits() as u32;
                match constants.iter().find(|(value, _)| *value == bits) {
                    Some((_, name)) => json.word(name),
                    None => json.integer(bits),
                }
            }
            Kind::Structure(fields) => json.object(|json| self.write_fields(fields, json)),
            Kind::Array(of) if of.size > 1 => json.array(|json| {
                for offset in (0..self.bytes.len()).step_by(of.size) {
                    self.part(of, offset).write(json);
                }
            }),
            Kind::Array(_) | Kind::Opaque(_) => json.bytes(self.bytes),
            Kind::Bytes => {
                // Most of a union is room for the future.
                let last = self.bytes.iter().rposition(|&byte| byte != 0);
                json.bytes(&self.bytes[..=last.unwrap_or(0)])
            }
        };
    }

    /// Writes the `count` elements that a pointer points to.
    ///
    /// # Safety
    ///
    /// As for [`Self::target`], for each of them.
    pub unsafe fn write_targets(self, count: usize, json: &mut Json) {
        if self.bits() == 0 {
            return self.write(json);
        }
        json.array(|json| {
            // SAFETY: The caller's promise.
            let shown = (0..count.min(MAX_ELEMENTS)).filter_map(|it| unsafe { self.target(it) });
            shown.for_each(|element| element.write(json));
            if count > MAX_ELEMENTS {
                json.word("...");
            }
        });
    }

    fn write_fields(self, fields: &[Field], json: &mut Json) {
        let value_of = |field: &Field| self.part(field.of, field.offset);
        for (index, field) in fields.iter().enumerate() {
            let json = json.key(field.name);
            match fields.get(index + 1).filter(|next| next.name == "numAttrs") {
                // SAFETY: These are a launch's attributes, for which `new` was given a promise.
                Some(count) => unsafe {
                    value_of(field).write_targets(value_of(count).count(), json)
                },
                None => value_of(field).write(json),
            }
        }
    }

    fn part(self, of: &'static Type, offset: usize) -> Self {
        let bytes = &self.bytes[offset..][..of.size];
        Self { of, bytes }
    }
}
