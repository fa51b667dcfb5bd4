//! Writing results into a program's memory.

use std::ffi::c_char;
use std::ptr::NonNull;

use crate::error::{NULL_POINTER, Result};

/// A place for a result. As an `Option`, it may be null.
pub struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    /// # Safety
    ///
    /// `place` must be null or writable for as long as the result lives.
    pub unsafe fn new(place: *mut T) -> Result<Self> {
        NonNull::new(place).map(Self).ok_or(NULL_POINTER)
    }

    pub fn set(&self, value: T) {
        // SAFETY: The place is writable. It may be uninitialised, so nothing is dropped.
        unsafe { self.0.write_unaligned(value) }
    }

    /// Stores the call's last result.
    pub fn finish(self, value: T) -> Result {
        self.set(value);
        Ok(())
    }

    /// # Safety
    ///
    /// The place must be an array with room for all the `values`.
    pub unsafe fn set_all(&self, values: impl IntoIterator<Item = T>) {
        for (index, value) in values.into_iter().enumerate() {
            // SAFETY: The caller vouches for the room.
            unsafe { self.0.add(index).write_unaligned(value) }
        }
    }
}

impl Out<c_char> {
    /// Stores as much of `text` as fits, with a NUL, and gives the length without it.
    ///
    /// # Safety
    ///
    /// The place must have room for `capacity` bytes.
    pub unsafe fn set_text(&self, text: &str, capacity: usize) -> usize {
        let length = text.floor_char_boundary(capacity.saturating_sub(1));
        let bytes = text[..length].bytes().chain([0]).take(capacity);
        // SAFETY: These are at most `capacity` bytes.
        unsafe { self.set_all(bytes.map(|byte| byte as c_char)) };
        length
    }
}
