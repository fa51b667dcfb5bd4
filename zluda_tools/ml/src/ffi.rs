//! Turns the caller's pointers and handles into checked values.

use std::ffi::{CStr, c_char, c_uint};
use std::ptr::NonNull;

use nvml_sys::*;

use crate::device::Device;
use crate::{Result, library};

/// A parameter's type, which is made from the C type `Raw`.
pub trait Argument<Raw>: Sized {
    /// # Safety
    ///
    /// A pointer that is not a handle must be null, or valid for the whole call.
    unsafe fn from_c(raw: Raw) -> Result<Self>;
}

pub fn require(condition: bool) -> Result {
    condition.then_some(()).ok_or(NVML_ERROR_INVALID_ARGUMENT)
}

/// A parameter of a function that we lack.
pub struct Ignored;

impl<Raw> Argument<Raw> for Ignored {
    unsafe fn from_c(_: Raw) -> Result<Self> {
        Ok(Self)
    }
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Argument<$type> for $type {
            unsafe fn from_c(raw: $type) -> Result<Self> {
                Ok(raw)
            }
        }
    )*};
}

plain!(
    c_uint,
    nvmlClockId_t,
    nvmlClockType_t,
    nvmlTemperatureSensors_t,
    nvmlTemperatureThresholds_t
);

impl Argument<nvmlDevice_t> for &Device {
    unsafe fn from_c(raw: nvmlDevice_t) -> Result<Self> {
        let found = library::devices()?.iter().find(|it| it.handle() == raw);
        found.ok_or(NVML_ERROR_INVALID_ARGUMENT)
    }
}

impl Argument<*const c_char> for &CStr {
    unsafe fn from_c(raw: *const c_char) -> Result<Self> {
        require(!raw.is_null())?;
        // SAFETY: The caller passes a C string.
        Ok(unsafe { CStr::from_ptr(raw) })
    }
}

/// A place for a result.
pub struct Out<T>(NonNull<T>);

impl<T> Argument<*mut T> for Out<T> {
    unsafe fn from_c(raw: *mut T) -> Result<Self> {
        NonNull::new(raw)
            .map(Self)
            .ok_or(NVML_ERROR_INVALID_ARGUMENT)
    }
}

impl<T> Out<T> {
    pub fn set(self, value: T) -> Result {
        // SAFETY: `from_c` was given a valid pointer.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    /// Stores the first `bytes` of `value`, for a caller whose structure ends there.
    pub fn set_start(self, value: T, bytes: usize) -> Result {
        let (from, bytes) = (NonNull::from(&value), bytes.min(size_of::<T>()));
        // SAFETY: `from_c` was given a valid pointer, and `value` has that many bytes.
        unsafe { self.0.cast::<u8>().copy_from(from.cast(), bytes) };
        Ok(())
    }
}

impl Out<c_char> {
    /// # Safety
    ///
    /// The buffer must have this capacity.
    pub unsafe fn set_text(self, text: &str, capacity: c_uint) -> Result {
        if text.len() >= capacity as usize {
            return Err(NVML_ERROR_INSUFFICIENT_SIZE);
        }
        // SAFETY: The text and its terminator fit.
        unsafe {
            self.0.copy_from(NonNull::from(text).cast(), text.len());
            self.0.add(text.len()).write(0);
        }
        Ok(())
    }
}

/// A structure that starts with its size and revision, which the caller fills in.
trait Versioned {
    const REVISION: c_uint = 1;
}

impl Versioned for nvmlFanSpeedInfo_v1_t {}
impl Versioned for nvmlPciInfoExt_v1_t {}
impl Versioned for nvmlTemperature_v1_t {}
impl Versioned for nvmlUUID_v1_t {}
impl Versioned for nvmlMemory_v2_t {
    const REVISION: c_uint = 2;
}

/// # Safety
///
/// `raw` must be null, or point to a version word.
unsafe fn check_version<T: Versioned>(raw: *const T) -> Result {
    require(!raw.is_null() && raw.is_aligned())?;
    // SAFETY: The caller's promise. Another revision may be smaller, so nothing more is read.
    let version = unsafe { raw.cast::<c_uint>().read() };
    if version != size_of::<T>() as c_uint | (T::REVISION << 24) {
        return Err(NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
    }
    Ok(())
}

impl<T: Versioned> Argument<*mut T> for &mut T {
    unsafe fn from_c(raw: *mut T) -> Result<Self> {
        // SAFETY: The pointer is valid, and the version says that it is to a `T`.
        unsafe { check_version(raw).map(|()| &mut *raw) }
    }
}

impl Argument<*const nvmlUUID_t> for &nvmlUUID_t {
    unsafe fn from_c(raw: *const nvmlUUID_t) -> Result<Self> {
        // SAFETY: As above.
        unsafe { check_version(raw).map(|()| &*raw) }
    }
}
