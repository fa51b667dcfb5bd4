//! The values that each copy of the CUDA runtime attaches to a context.

use std::ffi::c_void;

use cuda_sys::CUcontext;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::Context;
use crate::objects::handle::Handle;

/// Takes the context, the key and the value.
pub type Destructor = Option<unsafe extern "C" fn(CUcontext, *mut c_void, *mut c_void)>;

/// Keys and values are the owner's pointers, which we keep as addresses and never follow.
#[derive(Default)]
pub struct ContextStorage(RwLock<FxHashMap<usize, (usize, Destructor)>>);

impl ContextStorage {
    /// # Safety
    ///
    /// `destructor` must accept this key and value for as long as the entry exists.
    pub unsafe fn insert(&self, key: *mut c_void, value: *mut c_void, destructor: Destructor) {
        let entry = (value as usize, destructor);
        self.0.write().insert(key as usize, entry);
    }

    pub fn get(&self, key: *mut c_void) -> Option<*mut c_void> {
        let (value, _) = *self.0.read().get(&(key as usize))?;
        Some(value as *mut c_void)
    }

    /// Forgets an entry without running its destructor.
    pub fn remove(&self, key: *mut c_void) {
        self.0.write().remove(&(key as usize));
    }

    /// Moves all the entries into a storage of their own.
    pub(in crate::objects) fn take(&self) -> Self {
        Self(RwLock::new(std::mem::take(&mut *self.0.write())))
    }

    pub(in crate::objects) fn run_destructors(self, context: Handle<Context>) {
        for (key, (value, destructor)) in self.0.into_inner() {
            if let Some(destructor) = destructor {
                // SAFETY: Whoever inserted the entry vouched for this call.
                unsafe { destructor(context.raw(), key as *mut c_void, value as *mut c_void) };
            }
        }
    }
}
