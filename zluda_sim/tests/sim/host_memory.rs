//! Words that both the host and kernels can reach.

use std::{
    ffi::c_void,
    ptr,
    sync::atomic::{AtomicU32, Ordering::SeqCst},
};

/// It starts as zero, and is never freed.
#[derive(Clone, Copy)]
pub struct Word {
    host: &'static AtomicU32,
    /// What kernels know it by.
    pub address: u64,
}

impl Word {
    pub fn pinned(flags: u32) -> Self {
        let mut pointer = ptr::null_mut();
        ok!(hipHostMalloc(&mut pointer, 4, flags));
        Self::at(pointer)
    }

    pub fn mapped() -> Self {
        Self::pinned(hip_sys::hipHostMallocMapped)
    }

    pub fn managed() -> Self {
        let mut pointer = ptr::null_mut();
        ok!(hipMallocManaged(
            &mut pointer,
            4,
            hip_sys::hipMemAttachGlobal
        ));
        Self::at(pointer)
    }

    pub fn registered() -> Self {
        let pointer = Box::into_raw(Box::new(0u32)).cast();
        ok!(hipHostRegister(pointer, 4, hip_sys::hipHostRegisterMapped));
        Self::at(pointer)
    }

    fn at(pointer: *mut c_void) -> Self {
        let mut device = ptr::null_mut();
        ok!(hipHostGetDevicePointer(&mut device, pointer, 0));
        // SAFETY: the word is aligned, and stays.
        let host = unsafe { AtomicU32::from_ptr(pointer.cast()) };
        host.store(0, SeqCst);
        Self {
            host,
            address: device.addr() as u64,
        }
    }

    pub fn pointer(self) -> *mut c_void {
        self.host.as_ptr().cast()
    }

    pub fn get(self) -> u32 {
        self.host.load(SeqCst)
    }

    pub fn set(self, value: u32) {
        self.host.store(value, SeqCst);
    }
}
