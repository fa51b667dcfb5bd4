//! Collections that hand out typed handles.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    ops::{Index, IndexMut},
    sync::Arc,
};

/// The handle of a `T` in an arena.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The handle of the item that was added as number `index`.
    pub(crate) const fn new(index: usize) -> Self {
        // Every item stems from some bytes of a source whose offsets fit 32 bits.
        Self(index as u32, PhantomData)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

// Written out because the derived forms would demand the same traits of `T`.
impl<T> Copy for Id<T> {}
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Eq for Id<T> {}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}
impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// A list that only grows.
#[derive(Clone, Debug)]
pub struct Arena<T>(Vec<T>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Arena<T> {
    pub fn add(&mut self, item: T) -> Id<T> {
        self.0.push(item);
        Id::new(self.0.len() - 1)
    }

    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.0.get(id.index())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The handles of the items that are there now.
    pub fn ids(&self) -> impl Iterator<Item = Id<T>> + use<T> {
        (0..self.0.len()).map(Id::new)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.ids().zip(&self.0)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// An arena whose clones share each item until they change it. Handles outlive the removal of other
/// items, so a handle means the same in a module and in every part taken from it.
#[derive(Clone, Debug)]
pub struct SharedArena<T>(Vec<Option<Arc<T>>>);

impl<T> Default for SharedArena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> SharedArena<T> {
    pub fn add(&mut self, item: T) -> Id<T> {
        self.0.push(Some(Arc::new(item)));
        Id::new(self.0.len() - 1)
    }

    /// The index of the handle that the next item gets.
    pub fn next_index(&self) -> usize {
        self.0.len()
    }

    /// Adds the items of `other`, whose handles move up by [`Self::next_index`].
    pub fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.0.get(id.index())?.as_deref()
    }

    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        self.0.get_mut(id.index())?.as_mut().map(Arc::make_mut)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        let slots = self.0.iter().enumerate();
        slots.filter_map(|(index, slot)| Some((Id::new(index), slot.as_deref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
        let slots = self.0.iter_mut().enumerate();
        slots.filter_map(|(index, slot)| Some((Id::new(index), Arc::make_mut(slot.as_mut()?))))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>, &T) -> bool) {
        for (index, slot) in self.0.iter_mut().enumerate() {
            slot.take_if(|item| !keep(Id::new(index), item));
        }
    }
}
