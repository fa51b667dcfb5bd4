//! The names of the errors that we return.

use std::ffi::{CStr, c_char};

use hip_sys::hipError_t;

macro_rules! errors {
    ($($name:ident: $description:literal,)*) => {
        fn describe(error: hipError_t) -> (&'static str, &'static CStr) {
            match error {
                $(hipError_t::$name => (concat!(stringify!($name), "\0"), $description),)*
                _ => ("hipErrorUnknown\0", c"unknown error"),
            }
        }
    };
}

errors! {
    hipSuccess: c"no error",
    hipErrorInvalidValue: c"invalid argument",
    hipErrorOutOfMemory: c"out of memory",
    hipErrorInvalidMemcpyDirection: c"invalid copy direction",
    hipErrorNoDevice: c"there is no device",
    hipErrorInvalidDevice: c"invalid device",
    hipErrorInvalidImage: c"invalid code object",
    hipErrorNoBinaryForGpu: c"the code object is for another GPU",
    hipErrorUnsupportedLimit: c"unsupported limit",
    hipErrorInvalidHandle: c"invalid handle",
    hipErrorNotFound: c"no such symbol",
    hipErrorNotReady: c"not ready",
    hipErrorIllegalAddress: c"a kernel used an illegal address",
    hipErrorHostMemoryAlreadyRegistered: c"the memory is already registered",
    hipErrorHostMemoryNotRegistered: c"the memory is not registered",
    hipErrorLaunchFailure: c"a kernel failed",
    hipErrorNotSupported: c"not supported",
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(error: hipError_t) -> *const c_char {
    describe(error).0.as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorString(error: hipError_t) -> *const c_char {
    describe(error).1.as_ptr()
}
