//! The handles that programs hold, which are checked and never followed.
//!
//! A handle packs an object's kind, the index of a slot and that slot's generation. So a null,
//! made-up, foreign or stale handle is an error, even once the slot has a new object. Looking one up
//! allocates nothing and takes no lock.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arc_swap::{ArcSwapOption, Guard};
use parking_lot::Mutex;

use crate::error::{Error, Result};

/// The low bits are clear, as in the pointers that NVIDIA's handles are.
const INDEX_SHIFT: u32 = 4;
const GENERATION_SHIFT: u32 = 32;
const KIND_SHIFT: u32 = 56;
const INDEX_MASK: usize = (1 << (GENERATION_SHIFT - INDEX_SHIFT)) - 1;
const LAST_GENERATION: usize = (1 << (KIND_SHIFT - GENERATION_SHIFT)) - 1;
/// No handle, as it has no kind.
const VACANT: usize = 0;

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
        self.borrow().map(Borrowed::share)
    }

    /// As [`Self::get`], for the length of a call.
    #[inline(always)]
    pub fn borrow(self) -> Result<Borrowed<T>> {
        let slot = self.slot()?;
        let object = slot.object.load();
        // In this order, a later object of the slot cannot pass for ours.
        match object.is_some() && slot.handle.load(Ordering::Acquire) == self.0 {
            true => Ok(Borrowed(object)),
            false => Err(T::INVALID),
        }
    }

    /// Makes the handle stale. The object lives on until the calls that are using it return.
    pub fn remove(self) -> Result<Arc<T>> {
        let slot = self.slot()?;
        let (success, failure) = (Ordering::AcqRel, Ordering::Relaxed);
        let claimed = slot
            .handle
            .compare_exchange(self.0, VACANT, success, failure);
        claimed.map_err(|_| T::INVALID)?;
        let object = slot.object.swap(None).ok_or(T::INVALID)?;
        // A slot whose generations are used up retires.
        if (self.0 >> GENERATION_SHIFT) & LAST_GENERATION != LAST_GENERATION {
            let successor = Self(self.0 + (1 << GENERATION_SHIFT), PhantomData);
            T::registry().vacancies.lock().push(successor);
        }
        Ok(object)
    }

    #[inline(always)]
    fn slot(self) -> Result<&'static Slot<T>> {
        let slot = T::registry().slots.get(self.index());
        match slot {
            Some(slot) if self.has_kind() => Ok(slot),
            _ => Err(T::INVALID),
        }
    }

    fn index(self) -> usize {
        (self.0 >> INDEX_SHIFT) & INDEX_MASK
    }
}

/// An object that one thread keeps alive without touching its reference count, which threads
/// would fight over. A thread has room for only a few at once, and further ones are slower.
pub struct Borrowed<T>(Guard<Option<Arc<T>>>);

impl<T> Borrowed<T> {
    pub fn share(self) -> Arc<T> {
        Guard::into_inner(self.0).expect("a vacant slot lends nothing")
    }
}

impl<T> Deref for Borrowed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_deref().expect("a vacant slot lends nothing")
    }
}

/// All the objects of one kind.
pub struct Registry<T> {
    slots: boxcar::Vec<Slot<T>>,
    /// The next handle of each empty slot.
    vacancies: Mutex<Vec<Handle<T>>>,
}

struct Slot<T> {
    /// Set after the object, and cleared before it.
    handle: AtomicUsize,
    object: ArcSwapOption<T>,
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
        let slot = &self.slots[handle.index()];
        slot.object.store(Some(object.clone()));
        slot.handle.store(handle.0, Ordering::Release);
        object
    }

    fn add_slot(&self) -> Handle<T> {
        let index = self.slots.push(Slot {
            handle: AtomicUsize::new(VACANT),
            object: ArcSwapOption::empty(),
        });
        assert!(index <= INDEX_MASK, "too many live handles");
        let bits = (T::KIND as usize) << KIND_SHIFT | index << INDEX_SHIFT;
        Handle(bits, PhantomData)
    }

    fn handles(&self) -> impl Iterator<Item = Handle<T>> {
        let slots = self.slots.iter();
        slots.map(|(_, slot)| Handle(slot.handle.load(Ordering::Acquire), PhantomData))
    }

    pub fn iter(&self) -> impl Iterator<Item = Arc<T>> {
        self.handles().filter_map(|handle| handle.get().ok())
    }

    /// Makes the handles of the chosen objects stale, and hands the objects over.
    pub fn remove_where(&self, chosen: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        self.handles()
            .filter(|handle| handle.borrow().is_ok_and(|object| chosen(&object)))
            .filter_map(|handle| handle.remove().ok())
            .collect()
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

    #[test]
    fn a_borrowed_object_outlives_its_handle() {
        struct Stream(Handle<Stream>);
        object!(Stream, (), Error::InvalidHandle("no stream"));

        let handle = Stream::registry().insert(Stream).0;
        let borrowed = handle.borrow().unwrap();
        let watched = Arc::downgrade(&handle.remove().unwrap());
        assert!(handle.borrow().is_err() && watched.upgrade().is_some());
        assert!(borrowed.0.as_ref().is_some_and(|stream| stream.0 == handle));
        drop(borrowed);
        assert!(watched.upgrade().is_none());
    }
}
