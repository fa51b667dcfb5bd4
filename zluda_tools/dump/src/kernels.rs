//! The name and the parameters behind each `CUfunction` and `CUkernel`.
//!
//! The driver is asked when it hands a handle out. Asking at each launch would be slow, and would put
//! failures of ours into the driver's own log.

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::ptr::null;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::driver::{Driver, ask};

type Handle = *mut c_void;

#[derive(Default)]
pub struct Kernels(RwLock<FxHashMap<u64, Arc<Kernel>>>);

pub struct Kernel {
    pub name: Box<[u8]>,
    /// An old driver does not tell.
    pub parameter_sizes: Option<Box<[usize]>>,
}

/// The functions that describe one kind of handle.
pub struct Family {
    count: &'static str,
    name: &'static str,
    parameter_count: &'static str,
    parameter: &'static str,
}

pub const FUNCTION: Family = Family {
    count: "cuModuleGetFunctionCount",
    name: "cuFuncGetName",
    parameter_count: "cuFuncGetParamCount",
    parameter: "cuFuncGetParamInfo",
};

pub const KERNEL: Family = Family {
    count: "cuLibraryGetKernelCount",
    name: "cuKernelGetName",
    parameter_count: "cuKernelGetParamCount",
    parameter: "cuKernelGetParamInfo",
};

impl Kernels {
    pub fn find(&self, handle: u64) -> Option<Arc<Kernel>> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        known.get(&handle).cloned()
    }

    /// # Safety
    ///
    /// `handle` must be a good one of the family.
    pub unsafe fn add(
        &self,
        driver: &Driver,
        family: &Family,
        handle: Handle,
        name: Option<&CStr>,
    ) {
        // SAFETY: The caller's promise.
        let kernel = unsafe {
            let name = name.or_else(|| family.name(driver, handle));
            name.map(|name| Kernel {
                name: name.to_bytes().into(),
                parameter_sizes: family.parameter_sizes(driver, handle),
            })
        };
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        // The driver may have used the handle for another kernel before.
        match kernel {
            Some(kernel) => known.insert(handle as u64, kernel.into()),
            None => known.remove(&(handle as u64)),
        };
    }

    /// # Safety
    ///
    /// The driver must have enumerated the module or library `owner` into `room` handles.
    pub unsafe fn add_all(
        &self,
        driver: &Driver,
        family: &Family,
        owner: Handle,
        handles: *const Handle,
        room: usize,
    ) {
        let mut count = 0;
        // SAFETY: This is the signature in `cuda.h`, and the driver has written so many handles.
        unsafe {
            if ask!(driver, family.count, &mut count => *mut c_uint, owner => Handle) {
                for index in 0..room.min(count as usize) {
                    self.add(driver, family, *handles.add(index), None);
                }
            }
        }
    }
}

/// Each of these needs a good handle of the family.
impl Family {
    unsafe fn name<'a>(&self, driver: &Driver, handle: Handle) -> Option<&'a CStr> {
        let mut name = null();
        // SAFETY: This is the signature in `cuda.h`, and the name lives as long as the handle.
        unsafe {
            ask!(driver, self.name, &mut name => *mut *const c_char, handle => Handle)
                .then(|| CStr::from_ptr(name))
        }
    }

    unsafe fn parameter_sizes(&self, driver: &Driver, handle: Handle) -> Option<Box<[usize]>> {
        let mut count = 0;
        // SAFETY: These are the signatures in `cuda.h`, and the pointers are to locals.
        unsafe {
            let size_of_parameter = |index| {
                let (mut offset, mut size) = (0, 0);
                let is_known = ask!(
                    driver, self.parameter, handle => Handle, index => usize,
                    &mut offset => *mut usize, &mut size => *mut usize
                );
                is_known.then_some(size)
            };
            ask!(driver, self.parameter_count, handle => Handle, &mut count => *mut usize)
                .then(|| (0..count).map(size_of_parameter).collect())?
        }
    }
}
