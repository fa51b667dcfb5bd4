//! The functions that clients call in place of the compilers' own.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, slice};

use crate::compiler::{Compiler, KEEP_PTX};

/// The signature of both `nvrtcCompileProgram` and `nvJitLinkCreate`.
type Function = unsafe extern "C" fn(*mut c_void, c_int, *const *const c_char) -> c_int;

/// For a forwarder that was never handed out. To nvJitLink's callers it is an error too.
const NVRTC_ERROR_INTERNAL_ERROR: c_int = 11;

#[derive(Clone, Copy)]
struct Target {
    /// The base address of the library.
    library: usize,
    function: usize,
    compiler: Compiler,
}

macro_rules! forwarders {
    ($($row:literal)*) => { [$(forwarders!(@row $row: 0 1 2 3 4 5 6 7)),*] };
    (@row $row:literal: $($column:literal)*) => { [$(forwarder::<{ $row * 8 + $column }>),*] };
}

/// A process may hold several versions of each compiler, and nvJitLink 12.9 alone needs eleven.
static FORWARDERS: [[Function; 8]; 8] = forwarders!(0 1 2 3 4 5 6 7);
static TARGETS: Mutex<[Option<Target>; 64]> = Mutex::new([None; 64]);

fn targets() -> MutexGuard<'static, [Option<Target>; 64]> {
    TARGETS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives the address of a function that forwards to `function`, until its library is released.
pub fn claim(library: usize, function: usize, compiler: Compiler) -> Option<usize> {
    let mut targets = targets();
    let mut slots = targets.iter_mut().zip(FORWARDERS.as_flattened());
    let (slot, &forwarder) = slots.find(|(slot, _)| slot.is_none_or(|it| it.library == CLOSED))?;
    *slot = Some(Target {
        library,
        function,
        compiler,
    });
    Some(forwarder as usize)
}

/// In place of the base address of a library that was closed.
const CLOSED: usize = usize::MAX;

/// The forwarders work until they are claimed again: at exit, libraries are closed but stay mapped.
pub fn release(library: usize) {
    for target in targets().iter_mut().flatten() {
        if target.library == library {
            target.library = CLOSED;
        }
    }
}

unsafe extern "C" fn forwarder<const SLOT: usize>(
    handle: *mut c_void,
    count: c_int,
    options: *const *const c_char,
) -> c_int {
    // SAFETY: the arguments are the client's, for a function of this signature.
    unsafe { forward(SLOT, handle, count, options) }
}

#[inline(never)]
unsafe fn forward(
    slot: usize,
    handle: *mut c_void,
    count: c_int,
    options: *const *const c_char,
) -> c_int {
    let Some(target) = targets()[slot] else {
        return NVRTC_ERROR_INTERNAL_ERROR;
    };
    // SAFETY: `claim` was given the address of such a function. The client has passed `count`
    // options, and the list that replaces them outlives the call.
    unsafe {
        let real = mem::transmute::<usize, Function>(target.function);
        match extended(target.compiler, count, options) {
            Some(extended) => real(handle, count + 1, extended.as_ptr()),
            None => real(handle, count, options),
        }
    }
}

/// The options with ours added, if they need it. Invalid ones are left for the compiler to refuse.
unsafe fn extended(
    compiler: Compiler,
    count: c_int,
    options: *const *const c_char,
) -> Option<Vec<*const c_char>> {
    if options.is_null() || !(1..c_int::MAX).contains(&count) {
        return None;
    }
    // SAFETY: the client has passed that many pointers.
    let options = unsafe { slice::from_raw_parts(options, count as usize) };
    // SAFETY: each that is not null is to a C string.
    let text =
        |&it: &*const c_char| (!it.is_null()).then(|| unsafe { CStr::from_ptr(it) }.to_bytes());
    let texts = options.iter().map(text).collect::<Option<Vec<_>>>()?;
    (compiler.drops_ptx(&texts)).then(|| [options, &[KEEP_PTX.as_ptr()]].concat())
}
