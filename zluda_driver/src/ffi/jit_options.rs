//! The JIT's options, and the logs and time that come back through them.

use std::ffi::{c_char, c_uint, c_void};
use std::ptr::NonNull;
use std::time::{Duration, Instant};

use cuda_sys::*;
use zluda_jit::Checking;

use super::{Out, slice};
use crate::error::{Error, Result, require};

/// A call's JIT options. Those that tune NVIDIA's compiler change no result, and have no effect.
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

    /// A program that asks for a log of errors can read it only after this call.
    pub fn checking(&self) -> Checking {
        match self.has(CU_JIT_ERROR_LOG_BUFFER) {
            true => Checking::Whole,
            false => Checking::AsUsed,
        }
    }

    /// Runs `load`, and fills in the logs and the time that the program asked for.
    pub fn reporting<T>(&self, load: impl FnOnce() -> Result<T>) -> Result<T> {
        self.report().step(|_| load())
    }

    /// Starts with empty logs.
    pub fn report(&self) -> JitReport {
        let log = |buffer, size| Log {
            buffer: self.get(buffer).unwrap_or_default().cast(),
            capacity: self.number(size) as usize,
            length: 0,
            filled: self.place(size),
        };
        let mut report = JitReport {
            errors: log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES),
            info: log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES),
            verbose: self.number(CU_JIT_LOG_VERBOSE) != 0,
            spent: Duration::ZERO,
            wall_time: self.place(CU_JIT_WALL_TIME),
        };
        report.errors.append("");
        report.info.append("");
        report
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

/// The results that a program asked for. They accumulate over the steps of a link.
pub struct JitReport {
    errors: Log,
    info: Log,
    verbose: bool,
    spent: Duration,
    wall_time: Option<Place>,
}

// SAFETY: The pointers are to the program's memory, which belongs to no thread.
unsafe impl Send for JitReport {}

impl JitReport {
    /// Runs `step`, and adds its time and any failure.
    pub fn step<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let result = step(self);
        if let Err(error) = &result {
            self.errors.append(&error.to_string());
        }
        self.spent += start.elapsed();
        let milliseconds = self.spent.as_secs_f32() * 1000.0;
        if let Some(place) = self.wall_time {
            place.set(milliseconds.to_bits() as usize);
        }
        result
    }

    /// Adds a line to the info log, if the program asked for verbose ones.
    pub fn detail(&mut self, line: &str) {
        if self.verbose {
            self.info.append(line);
        }
    }
}

struct Log {
    buffer: *mut c_char,
    capacity: usize,
    /// Without the NUL.
    length: usize,
    filled: Option<Place>,
}

impl Log {
    fn append(&mut self, message: &str) {
        if self.buffer.is_null() {
            return;
        }
        let separator = if self.length > 0 { "\n" } else { "" };
        let (text, room) = ([separator, message].concat(), self.capacity - self.length);
        // SAFETY: The buffer has this capacity, and `length` never goes beyond it.
        unsafe {
            if let Ok(rest) = Out::new(self.buffer.add(self.length)) {
                self.length += rest.set_text(&text, room);
            }
        }
        self.filled.inspect(|place| place.set(self.length));
    }
}

/// An element of the program's array of values.
#[derive(Clone, Copy)]
struct Place(NonNull<*mut c_void>);

impl Place {
    fn set(self, number: usize) {
        // SAFETY: Only results are set, and those outlive the report.
        unsafe { self.0.write(std::ptr::without_provenance_mut(number)) }
    }
}
