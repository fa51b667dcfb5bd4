//! Collections that hand out typed handles.

use std::{
    cmp::Ordering,
    collections::BTreeSet,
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

/// An arena whose parts share each item until they change it. A handle means the same in a module
/// and in every part taken from it, and a part costs no more than the items that it has.
#[derive(Clone, Debug)]
pub struct SharedArena<T> {
    /// In ascending order of handle.
    items: Vec<(Id<T>, Arc<T>)>,
    next_index: usize,
}

impl<T> Default for SharedArena<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            next_index: 0,
        }
    }
}

impl<T: Clone> SharedArena<T> {
    pub fn add(&mut self, item: T) -> Id<T> {
        let id = Id::new(self.next_index);
        self.items.push((id, Arc::new(item)));
        self.next_index += 1;
        id
    }

    fn position(&self, id: Id<T>) -> Option<usize> {
        match self.items.get(id.index()) {
            // Where it stands until an earlier one is left out.
            Some(&(found, _)) if found == id => Some(id.index()),
            _ => self.items.binary_search_by_key(&id, |&(id, _)| id).ok(),
        }
    }

    /// The index of the handle that the next item gets.
    pub fn next_index(&self) -> usize {
        self.next_index
    }

    /// Adds the items of `other`, whose handles move up by [`Self::next_index`].
    pub fn append(&mut self, other: Self) {
        let moved = |(id, item): (Id<T>, _)| (Id::new(self.next_index + id.index()), item);
        self.items.extend(other.items.into_iter().map(moved));
        self.next_index += other.next_index;
    }

    /// Takes what was added to an empty part of the same arena, under the same handles.
    pub fn adopt(&mut self, added: Self) {
        self.items.extend(added.items);
        self.next_index = added.next_index;
    }

    pub fn get(&self, id: Id<T>) -> Option<&T> {
        Some(&self.items[self.position(id)?].1)
    }

    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        let position = self.position(id)?;
        Some(Arc::make_mut(&mut self.items[position].1))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.items.iter().map(|(id, item)| (*id, &**item))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
        let items = self.items.iter_mut();
        items.map(|(id, item)| (*id, Arc::make_mut(item)))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>, &T) -> bool) {
        self.items.retain(|(id, item)| keep(*id, item));
    }

    /// The part that has only these items.
    pub fn part(&self, ids: &BTreeSet<Id<T>>) -> Self {
        let positions = ids.iter().filter_map(|&id| self.position(id));
        Self {
            items: positions.map(|at| self.items[at].clone()).collect(),
            next_index: self.next_index,
        }
    }
}
