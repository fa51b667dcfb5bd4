//! Host memory that stands for a piece of the device's.

use std::{alloc, alloc::Layout, ptr::NonNull};

use crate::machine::GARBAGE;

/// Zeroed bytes that many threads may access at once, so only through raw pointers.
pub struct Buffer {
    allocation: NonNull<u8>,
    layout: Layout,
    padding: usize,
    len: usize,
}

// SAFETY: a buffer owns its allocation, and lends a reference to it only when borrowed uniquely.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// Enough for any atomic or vector access.
    pub const ACCESS_ALIGNMENT: usize = 16;

    /// `None` if the host has too little memory.
    pub fn zeroed(len: usize, alignment: usize) -> Option<Self> {
        // Aligning by hand lets the allocator hand out untouched pages instead of clearing them.
        let layout = Layout::array::<u8>(len.checked_add(alignment)?).ok()?;
        // SAFETY: the size is not zero, as an alignment never is.
        let allocation = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        let padding = allocation.align_offset(alignment);
        Some(Self {
            allocation,
            layout,
            padding,
            len,
        })
    }

    /// A copy of `bytes` that is as aligned for accesses as the device's `address` is.
    pub fn copy_for(address: u64, bytes: &[u8]) -> Option<Self> {
        let skew = address as usize % Self::ACCESS_ALIGNMENT;
        let mut buffer = Self::zeroed(skew + bytes.len(), Self::ACCESS_ALIGNMENT)?;
        buffer.padding += skew;
        buffer.len -= skew;
        buffer.bytes_mut().copy_from_slice(bytes);
        Some(buffer)
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.allocation.as_ptr().wrapping_add(self.padding)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised and ours, and the borrow is unique.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len) }
    }

    pub fn fill_with_garbage(bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut();
        words.fill(GARBAGE.to_le_bytes());
        rest.fill(GARBAGE as u8);
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: allocated in `zeroed` with this layout.
        unsafe { alloc::dealloc(self.allocation.as_ptr(), self.layout) }
    }
}
