//! The handles that programs hold, which are checked and never followed.
//!
//! A handle packs an object's kind, the index of a slot and that slot's generation. So a null,
//! made-up, foreign or stale handle is an error, even once the slot has a new object. Looking one up
//! allocates nothing, and takes only a read lock on its own slot.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use crate::error::{Error, Result};

/// The low bits are clear, as in the pointers that NVIDIA's handles are.
const INDEX_SHIFT: u32 = 4;
const GENERATION_SHIFT: u32 = 32;
const KIND_SHIFT: u32 = 56;
const INDEX_MASK: usize = (1 << (GENERATION_SHIFT - INDEX_SHIFT)) - 1;
const LAST_GENERATION: usize = (1 << (KIND_SHIFT - GENERATION_SHIFT)) - 1;

#[derive(Clone, Copy)]
pub enum Kind {
    Context = 1,
    Stream,
    Event,
    Module,
    Function,
    Library,
    Kernel,
    Array,
    Mipmap,
    Reference,
    Pool,
    Physical,
    Graph,
    Node,
    Executable,
    UserObject,
    Link,
}

/// Something that a program names by a handle.
pub trait Object: Sized + 'static {
    /// What the handle's C type points to.
    type Opaque;
    const KIND: Kind;
    /// The error for a handle that names no such object.
    const INVALID: Error;

    fn registry() -> &'static Registry<Self>;
}

/// Implements [`Object`] for a type that is named like its [`Kind`].
macro_rules! object {
    ($type:ident, $opaque:ty, $invalid:expr) => {
        impl $crate::objects::handle::Object for $type {
            type Opaque = $opaque;
            const KIND: $crate::objects::handle::Kind = $crate::objects::handle::Kind::$type;
            const INVALID: $crate::error::Error = $invalid;

            fn registry() -> &'static $crate::objects::handle::Registry<Self> {
                static REGISTRY: $crate::objects::handle::Registry<$type> =
                    $crate::objects::handle::Registry::new();
                &REGISTRY
            }
        }
    };
}
pub(super) use object;

/// It has the layout of the pointer that a program sees.
#[repr(transparent)]
pub struct Handle<T>(usize, PhantomData<fn() -> T>);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T: Object> Handle<T> {
    pub fn from_raw(raw: *mut T::Opaque) -> Self {
        Self(raw.addr(), PhantomData)
    }

    pub fn raw(self) -> *mut T::Opaque {
        std::ptr::without_provenance_mut(self.0)
    }

    /// Whether the handle claims to be of this kind. It may still be stale.
    pub fn has_kind(self) -> bool {
        self.0 >> KIND_SHIFT == T::KIND as usize
    }

    pub fn get(self) -> Result<Arc<T>> {
        let slot = self.slot()?.read();
        let object = slot.object.as_ref().filter(|_| slot.handle == self);
        object.cloned().ok_or(T::INVALID)
    }

    /// Makes the handle stale. The object lives on until the calls that are using it return.
    pub fn remove(self) -> Result<Arc<T>> {
        let mut slot = self.slot()?.write();
        let is_ours = slot.handle == self;
        let object = slot.object.take_if(|_| is_ours).ok_or(T::INVALID)?;
        drop(slot);
        // A slot whose generations are used up retires.
        if (self.0 >> GENERATION_SHIFT) & LAST_GENERATION != LAST_GENERATION {
            let successor = Self(self.0 + (1 << GENERATION_SHIFT), PhantomData);
            T::registry().vacancies.lock().push(successor);
        }
        Ok(object)
    }

    fn slot(self) -> Result<&'static RwLock<Slot<T>>> {
        let index = (self.0 >> INDEX_SHIFT) & INDEX_MASK;
        T::registry().slots.get(index).ok_or(T::INVALID)
    }
}

/// All the objects of one kind.
pub struct Registry<T> {
    slots: boxcar::Vec<RwLock<Slot<T>>>,
    /// The next handle of each empty slot.
    vacancies: Mutex<Vec<Handle<T>>>,
}

struct Slot<T> {
    handle: Handle<T>,
    object: Option<Arc<T>>,
}

impl<T: Object> Registry<T> {
    pub const fn new() -> Self {
        Self {
            slots: boxcar::Vec::new(),
            vacancies: Mutex::new(Vec::new()),
        }
    }

    /// Registers the object that `create` makes, given its own handle.
    pub fn insert(&self, create: impl FnOnce(Handle<T>) -> T) -> Arc<T> {
        let vacancy = self.vacancies.lock().pop();
        let handle = vacancy.unwrap_or_else(|| self.add_slot());
        let object = Arc::new(create(handle));
        *self.slots[(handle.0 >> INDEX_SHIFT) & INDEX_MASK].write() = Slot {
            handle,
            object: Some(object.clone()),
        };
        object
    }

    fn add_slot(&self) -> Handle<T> {
        let index = self.slots.push(RwLock::new(Slot {
            handle: Handle(0, PhantomData),
            object: None,
        }));
        assert!(index <= INDEX_MASK, "too many live handles");
        let bits = (T::KIND as usize) << KIND_SHIFT | index << INDEX_SHIFT;
        Handle(bits, PhantomData)
    }

    pub fn iter(&self) -> impl Iterator<Item = Arc<T>> {
        let slots = self.slots.iter();
        slots.filter_map(|(_, slot)| slot.read().object.clone())
    }

    /// Makes the handles of the chosen objects stale, and hands the objects over.
    pub fn remove_where(&self, chosen: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        let handles = self.slots.iter().filter_map(|(_, slot)| {
            let slot = slot.read();
            slot.object
                .as_deref()
                .is_some_and(&chosen)
                .then_some(slot.handle)
        });
        handles.filter_map(|handle| handle.remove().ok()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Event(Handle<Event>);
    object!(Event, (), Error::InvalidHandle("no event"));

    #[test]
    fn a_handle_stays_stale_when_its_slot_is_reused() {
        let stale = Event::registry().insert(Event).0;
        stale.remove().unwrap();
        let fresh = Event::registry().insert(Event).0;

        assert!(std::ptr::eq(stale.slot().unwrap(), fresh.slot().unwrap()));
        assert!(stale.get().is_err() && stale.remove().is_err());
        assert!(fresh.get().is_ok_and(|event| event.0 == fresh));
    }
}
