//! The checked forms of a C function's arguments.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use cuda_sys::*;

use crate::error::{Error, NULL_POINTER, Result};
use crate::objects::code::function::Function;
use crate::objects::code::library::{Kernel, Library};
use crate::objects::code::link::Link;
use crate::objects::code::module::Module;
use crate::objects::context::Context;
use crate::objects::device::Device;
use crate::objects::driver::Driver;
use crate::objects::event::Event;
use crate::objects::graph::{Executable, Graph, Node, UserObject};
use crate::objects::handle::{Handle, Object};
use crate::objects::memory::Pool;
use crate::objects::memory::physical::Physical;
use crate::objects::stream::{BorrowedStream, Stream};
use crate::objects::texture::{Array, Mipmap, Reference};
use crate::out::Out;

pub trait Argument<Raw>: Sized {
    /// # Safety
    ///
    /// A pointer that is neither null nor a handle must be valid for the rest of the call.
    unsafe fn check(raw: Raw, default_stream: DefaultStream) -> Result<Self>;
}

/// Any argument can be taken as it is.
impl<T> Argument<T> for T {
    unsafe fn check(raw: T, _: DefaultStream) -> Result<Self> {
        Ok(raw)
    }
}

impl<T> Argument<*mut T> for Out<T> {
    unsafe fn check(raw: *mut T, _: DefaultStream) -> Result<Self> {
        // SAFETY: The pointer is null or valid.
        unsafe { Self::new(raw) }
    }
}

impl<T> Argument<*mut T> for Option<Out<T>> {
    unsafe fn check(raw: *mut T, _: DefaultStream) -> Result<Self> {
        // SAFETY: The pointer is null or valid.
        Ok(unsafe { Out::new(raw) }.ok())
    }
}

impl<T> Argument<*const T> for &T {
    unsafe fn check(raw: *const T, _: DefaultStream) -> Result<Self> {
        // SAFETY: The pointer is null or valid.
        unsafe { raw.as_ref() }.ok_or(NULL_POINTER)
    }
}

/// `cuda.h` leaves the `const` off some inputs.
impl<T> Argument<*mut T> for &T {
    unsafe fn check(raw: *mut T, _: DefaultStream) -> Result<Self> {
        // SAFETY: The pointer is null or valid.
        unsafe { raw.as_ref() }.ok_or(NULL_POINTER)
    }
}

/// An input that the call also changes.
impl<T> Argument<*mut T> for &mut T {
    unsafe fn check(raw: *mut T, _: DefaultStream) -> Result<Self> {
        // SAFETY: The pointer is null or valid.
        unsafe { raw.as_mut() }.ok_or(NULL_POINTER)
    }
}

impl<T> Argument<*const T> for Option<&T> {
    unsafe fn check(raw: *const T, _: DefaultStream) -> Result<Self> {
        // SAFETY: The pointer is null or valid.
        Ok(unsafe { raw.as_ref() })
    }
}

impl Argument<*const c_char> for &CStr {
    unsafe fn check(raw: *const c_char, _: DefaultStream) -> Result<Self> {
        if raw.is_null() {
            return Err(NULL_POINTER);
        }
        // SAFETY: The pointer is to a C string.
        Ok(unsafe { CStr::from_ptr(raw) })
    }
}

/// An array that came as a pointer and a count. An empty one may be null.
///
/// # Safety
///
/// `start` must be null, or have `count` elements that stay unchanged for `'a`.
pub unsafe fn slice<'a, T>(start: *const T, count: impl TryInto<isize>) -> Result<&'a [T]> {
    let count = count
        .try_into()
        .or(Err(Error::InvalidValue("the count is too large")))?;
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(NULL_POINTER),
        // SAFETY: The caller vouches for the elements.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count as usize) }),
    }
}

impl Argument<CUdevice> for &'static Device {
    unsafe fn check(raw: CUdevice, _: DefaultStream) -> Result<Self> {
        Driver::get()?.device(raw)
    }
}

/// A handle that has not been looked up, so none of a stream's special values has a meaning.
impl<T: Object> Argument<*mut T::Opaque> for Handle<T> {
    unsafe fn check(raw: *mut T::Opaque, _: DefaultStream) -> Result<Self> {
        Ok(Self::from_raw(raw))
    }
}

macro_rules! looked_up {
    ($($raw:ty => $object:ty),*) => {$(
        impl Argument<$raw> for Arc<$object> {
            unsafe fn check(raw: $raw, _: DefaultStream) -> Result<Self> {
                Handle::from_raw(raw).get()
            }
        }
    )*};
}

looked_up! {
    CUarray => Array,
    CUmipmappedArray => Mipmap,
    CUtexref => Reference,
    CUcontext => Context,
    CUevent => Event,
    CUgraph => Graph,
    CUgraphExec => Executable,
    CUgraphNode => Node,
    CUuserObject => UserObject,
    CUmemoryPool => Pool,
    CUmodule => Module,
    CUlibrary => Library,
    CUlinkState => Link,
    CUkernel => Kernel
}

impl Argument<CUmemGenericAllocationHandle> for Arc<Physical> {
    unsafe fn check(raw: CUmemGenericAllocationHandle, _: DefaultStream) -> Result<Self> {
        Handle::from_raw(raw as *mut ()).get()
    }
}

impl Argument<CUstream> for Arc<Stream> {
    unsafe fn check(raw: CUstream, default_stream: DefaultStream) -> Result<Self> {
        Ok(Stream::resolve(raw, default_stream)?.share())
    }
}

impl Argument<CUstream> for BorrowedStream {
    #[inline(always)]
    unsafe fn check(raw: CUstream, default_stream: DefaultStream) -> Result<Self> {
        Stream::resolve(raw, default_stream)
    }
}

impl Argument<CUfunction> for Arc<Function> {
    unsafe fn check(raw: CUfunction, _: DefaultStream) -> Result<Self> {
        Ok(Function::resolve(raw, || Ok(Context::current()?.handle))?.share())
    }
}

/// A context argument where null means the current one.
pub struct OrCurrent(pub Arc<Context>);

impl Argument<CUcontext> for OrCurrent {
    unsafe fn check(raw: CUcontext, _: DefaultStream) -> Result<Self> {
        Self::new(raw)
    }
}

impl OrCurrent {
    pub fn new(raw: CUcontext) -> Result<Self> {
        match raw.is_null() {
            true => Ok(Self(Context::bound()?.share())),
            false => Handle::from_raw(raw).get().map(Self),
        }
    }
}

/// An argument both as the program gave it and checked.
pub struct AsGiven<Raw, T>(pub Raw, pub T);

impl<Raw: Copy, T: Argument<Raw>> Argument<Raw> for AsGiven<Raw, T> {
    unsafe fn check(raw: Raw, default_stream: DefaultStream) -> Result<Self> {
        // SAFETY: The contract is the same.
        Ok(Self(raw, unsafe { T::check(raw, default_stream) }?))
    }
}
