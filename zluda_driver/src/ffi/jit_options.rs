//! The JIT's options.

use std::ffi::{c_uint, c_void};
use std::ptr::NonNull;

use cuda_sys::*;
use zluda_jit::Checking;

use super::slice;
use crate::error::{Error, Result, require};
use crate::objects::code::program::Demands;
use crate::report::jit::{JitReport, Log, Place};

/// A call's JIT options. Most of those that tune NVIDIA's compiler have no effect.
pub struct JitOptions<'a> {
    keys: &'a [CUjit_option],
    /// As many as the keys. Some are results, and numbers are stored in place of pointers.
    values: *mut *mut c_void,
}

impl JitOptions<'_> {
    /// # Safety
    ///
    /// Both arrays must be null or have `count` elements, which are as `cuda.h` describes them. The
    /// results among the values, and the logs, must outlive the [`JitReport`] that is made of them.
    pub unsafe fn new(
        count: c_uint,
        keys: *const CUjit_option,
        values: *mut *mut c_void,
    ) -> Result<Self> {
        // SAFETY: The caller vouches for the arrays.
        let (keys, _) = unsafe { (slice(keys, count)?, slice(values, count)?) };
        let known = keys.iter().all(|key| key.0 < CU_JIT_NUM_OPTIONS.0);
        require(known, "unknown JIT option")?;
        let options = Self { keys, values };
        require(
            !(options.has(CU_JIT_TARGET) && options.has(CU_JIT_THREADS_PER_BLOCK)),
            "CU_JIT_TARGET cannot be combined with CU_JIT_THREADS_PER_BLOCK",
        )?;
        if options.number(CU_JIT_GLOBAL_SYMBOL_COUNT) > 0 {
            return Err(Error::unsupported("binding symbols to host addresses"));
        }
        Ok(options)
    }

    pub fn has(&self, key: CUjit_option) -> bool {
        self.keys.contains(&key)
    }

    pub fn demands(&self) -> Demands {
        let level = CU_JIT_OPTIMIZATION_LEVEL;
        Demands {
            // A program that asks for a log of errors can read it only after this call.
            checking: match self.has(CU_JIT_ERROR_LOG_BUFFER) {
                true => Checking::Whole,
                false => Checking::AsUsed,
            },
            optimises: !self.has(level) || self.number(level) > 0,
        }
    }

    /// Runs `load`, and fills in the logs and the time that the program asked for.
    pub fn reporting<T>(&self, load: impl FnOnce() -> Result<T>) -> Result<T> {
        self.report().step(|_| load())
    }

    /// Starts with empty logs.
    pub fn report(&self) -> JitReport {
        let log = |buffer, size| {
            let buffer = self.get(buffer).unwrap_or_default().cast();
            // SAFETY: Whoever made the options vouched for the logs.
            unsafe { Log::empty(buffer, self.number(size) as usize, self.place(size)) }
        };
        JitReport::new(
            log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES),
            log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES),
            self.number(CU_JIT_LOG_VERBOSE) != 0,
            self.place(CU_JIT_WALL_TIME),
        )
    }

    fn place(&self, key: CUjit_option) -> Option<Place> {
        let index = self.keys.iter().rposition(|&given| given == key)?;
        NonNull::new(self.values.wrapping_add(index)).map(Place)
    }

    fn get(&self, key: CUjit_option) -> Option<*mut c_void> {
        // SAFETY: Each key has a value.
        self.place(key).map(|place| unsafe { place.0.read() })
    }

    fn number(&self, key: CUjit_option) -> c_uint {
        self.get(key).map_or(0, |value| value.addr() as c_uint)
    }
}
