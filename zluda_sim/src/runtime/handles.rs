//! Handles are numbers that are never used twice, so a stale or foreign one is always caught.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use hip_sys::hipError_t;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::{Error, Result};

pub struct Handles<T>(RwLock<FxHashMap<usize, Arc<T>>>);

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T> Handles<T> {
    pub fn insert(&self, object: Arc<T>) -> usize {
        self.insert_with(|_| object)
    }

    /// For an object that knows its handle.
    pub fn insert_with(&self, make: impl FnOnce(usize) -> Arc<T>) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        let handle = NEXT.fetch_add(0x10, Ordering::Relaxed);
        self.0.write().insert(handle, make(handle));
        handle
    }

    pub fn get(&self, handle: usize) -> Result<Arc<T>> {
        self.0
            .read()
            .get(&handle)
            .cloned()
            .ok_or_else(|| stale(handle))
    }

    pub fn remove(&self, handle: usize) -> Result<Arc<T>> {
        self.0.write().remove(&handle).ok_or_else(|| stale(handle))
    }
}

fn stale(handle: usize) -> Error {
    let reason =
        format_args!("{handle:#x} is not a live handle of this kind; real HIP may crash on it");
    Error::explained(hipError_t::hipErrorInvalidHandle, reason)
}
