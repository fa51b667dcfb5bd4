//! What loading a module and a library have in common: the image, and the JIT options and log.

use std::time::Instant;

use zluda_jit::{Image, Module};

use super::prelude::*;
use crate::objects::program::Program;
use crate::os;

/// # Safety
///
/// `image` must be null or the start of a whole image.
pub unsafe fn load_from_memory(image: *const c_void) -> Result<Arc<Program>> {
    require(!image.is_null(), "the image is null")?;
    // SAFETY: The caller vouches for the image, and a program copies what it needs.
    Program::new(Module::load(&unsafe { Image::from_address(image) })?)
}

pub fn load_from_file(name: &CStr) -> Result<Arc<Program>> {
    let path = os::path_from_c(name);
    let bytes = std::fs::read(path).map_err(|source| Error::File {
        path: path.to_owned(),
        source,
    })?;
    let image = Image::from_bytes(&bytes);
    Program::new(Module::load_named(&image, &path.to_string_lossy())?)
}

/// A call's JIT options. Those that tune NVIDIA's compiler change no result, and have no effect.
pub struct JitOptions<'a> {
    keys: &'a [CUjit_option],
    /// As many as the keys. Some are results, and numbers are stored in place of pointers.
    values: *mut *mut c_void,
}

impl JitOptions<'_> {
    /// # Safety
    ///
    /// Both arrays must be null or have `count` elements, which are as `cuda.h` describes them.
    pub unsafe fn new(
        count: c_uint,
        keys: *const CUjit_option,
        values: *mut *mut c_void,
    ) -> Result<Self> {
        // SAFETY: The caller vouches for the arrays.
        let (keys, _) = unsafe { (ffi::slice(keys, count)?, ffi::slice(values, count)?) };
        let known = keys.iter().all(|key| key.0 < CU_JIT_NUM_OPTIONS.0);
        require(known, "unknown JIT option")?;
        let options = Self { keys, values };
        if options.number(CU_JIT_GLOBAL_SYMBOL_COUNT) > 0 {
            return Err(Error::unsupported("binding symbols to host addresses"));
        }
        Ok(options)
    }

    /// Runs `load`, and fills in the logs and the time that the program asked for.
    pub fn reporting<T>(&self, load: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let result = load();
        let errors = result.as_ref().err().map(Error::to_string);
        self.write_log(
            CU_JIT_ERROR_LOG_BUFFER,
            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            &errors.unwrap_or_default(),
        );
        self.write_log(
            CU_JIT_INFO_LOG_BUFFER,
            CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
            "",
        );
        let milliseconds = start.elapsed().as_secs_f32() * 1000.0;
        self.set(CU_JIT_WALL_TIME, milliseconds.to_bits() as usize);
        result
    }

    fn write_log(&self, buffer: CUjit_option, size: CUjit_option, text: &str) {
        let start = self.get(buffer).unwrap_or_default();
        // SAFETY: The buffer is null or writable.
        if let Ok(buffer) = unsafe { Out::<c_char>::new(start.cast()) } {
            // SAFETY: The size option gives its capacity.
            let length = unsafe { buffer.set_text(text, self.number(size) as usize) };
            self.set(size, length);
        }
    }

    fn place(&self, key: CUjit_option) -> Option<*mut *mut c_void> {
        let index = self.keys.iter().rposition(|&given| given == key)?;
        Some(self.values.wrapping_add(index))
    }

    fn get(&self, key: CUjit_option) -> Option<*mut c_void> {
        // SAFETY: Each key has a value.
        self.place(key).map(|place| unsafe { place.read() })
    }

    fn number(&self, key: CUjit_option) -> c_uint {
        self.get(key).map_or(0, |value| value.addr() as c_uint)
    }

    fn set(&self, key: CUjit_option, number: usize) {
        if let Some(place) = self.place(key) {
            // SAFETY: Each key has a value, and this one is a result.
            unsafe { place.write(std::ptr::without_provenance_mut(number)) }
        }
    }
}
