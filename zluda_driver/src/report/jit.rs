//! The logs and the time that come back through the JIT's options.

use std::ffi::{c_char, c_void};
use std::ptr::NonNull;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::out::Out;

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
    pub fn new(errors: Log, info: Log, verbose: bool, wall_time: Option<Place>) -> Self {
        Self {
            errors,
            info,
            verbose,
            spent: Duration::ZERO,
            wall_time,
        }
    }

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

pub struct Log {
    buffer: *mut c_char,
    capacity: usize,
    /// Without the NUL.
    length: usize,
    filled: Option<Place>,
}

impl Log {
    /// # Safety
    ///
    /// `buffer` must be null, or have `capacity` writable bytes for as long as the log lives.
    pub unsafe fn empty(buffer: *mut c_char, capacity: usize, filled: Option<Place>) -> Self {
        let mut log = Self {
            buffer,
            capacity,
            length: 0,
            filled,
        };
        log.append("");
        log
    }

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
pub struct Place(pub NonNull<*mut c_void>);

impl Place {
    fn set(self, number: usize) {
        // SAFETY: Only results are set, and those outlive the report.
        unsafe { self.0.write(std::ptr::without_provenance_mut(number)) }
    }
}
