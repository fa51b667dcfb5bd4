//! Gives our path to the loader, whatever folder a program asks for one of NVIDIA's libraries in.
//!
//! Every form of `LoadLibrary` and `GetModuleHandle` ends in one of these functions of `ntdll`.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{io, slice};

use windows_sys::Win32::Foundation::{HMODULE, NTSTATUS, UNICODE_STRING};
use windows_sys::Win32::System::Threading::GetCurrentThreadId;
use zluda_injector::{Installation, REPLACED};

use crate::hook::{Hook, Transaction};

/// A parameter that we only pass on.
type Opaque = *const c_void;
type Name = *const UNICODE_STRING;
type Find = unsafe extern "system" fn(Opaque, Opaque, Name, *mut HMODULE) -> NTSTATUS;
type FindEx = unsafe extern "system" fn(u32, Opaque, Opaque, Name, *mut HMODULE) -> NTSTATUS;

// SAFETY: These have been the functions' types since Windows XP.
static LOAD: Hook<Find> = unsafe { Hook::new("ntdll.dll", c"LdrLoadDll") };
// SAFETY: As above.
static GET_HANDLE: Hook<Find> = unsafe { Hook::new("ntdll.dll", c"LdrGetDllHandle") };
// SAFETY: As above.
static GET_HANDLE_EX: Hook<FindEx> = unsafe { Hook::new("ntdll.dll", c"LdrGetDllHandleEx") };

/// Our path for each of `REPLACED`, with a NUL.
static PATHS: OnceLock<[Vec<u16>; REPLACED.len()]> = OnceLock::new();

/// The thread whose requests are left as they are, or zero.
static EXEMPT_THREAD: AtomicU32 = AtomicU32::new(0);

/// Lets the tracer load the real driver, which has the name of one that we replace.
#[unsafe(no_mangle)]
extern "system" fn zluda_exempt_this_thread(is_exempt: bool) {
    EXEMPT_THREAD.store(if is_exempt { this_thread() } else { 0 }, Ordering::Relaxed);
}

fn this_thread() -> u32 {
    // SAFETY: This has no preconditions.
    unsafe { GetCurrentThreadId() }
}

pub fn redirect_to(installation: &Installation, transaction: &Transaction) -> io::Result<()> {
    PATHS.get_or_init(|| REPLACED.map(|file| zluda_win32::to_wide(installation.path_of(file))));
    transaction.attach(&LOAD, load)?;
    transaction.attach(&GET_HANDLE, get_handle)?;
    transaction.attach(&GET_HANDLE_EX, get_handle_ex)
}

unsafe extern "system" fn load(
    search_path: Opaque,
    flags: Opaque,
    name: Name,
    module: *mut HMODULE,
) -> NTSTATUS {
    // SAFETY: The arguments are the caller's, or ours for the name.
    unsafe {
        redirected(name, |name| {
            LOAD.original()(search_path, flags, name, module)
        })
    }
}

unsafe extern "system" fn get_handle(
    search_path: Opaque,
    flags: Opaque,
    name: Name,
    module: *mut HMODULE,
) -> NTSTATUS {
    // SAFETY: The arguments are the caller's, or ours for the name.
    unsafe {
        redirected(name, |name| {
            GET_HANDLE.original()(search_path, flags, name, module)
        })
    }
}

unsafe extern "system" fn get_handle_ex(
    options: u32,
    search_path: Opaque,
    flags: Opaque,
    name: Name,
    module: *mut HMODULE,
) -> NTSTATUS {
    // SAFETY: The arguments are the caller's, or ours for the name.
    unsafe {
        redirected(name, |name| {
            GET_HANDLE_EX.original()(options, search_path, flags, name, module)
        })
    }
}

/// Makes the call with our path, if `name` is that of a library which we replace. The loader is
/// called from anywhere, an allocator's start too, so nothing here allocates.
///
/// # Safety
///
/// `name` must be null or valid.
unsafe fn redirected(name: Name, call: impl FnOnce(Name) -> NTSTATUS) -> NTSTATUS {
    // SAFETY: The caller vouches for the name, whose length is in bytes.
    let requested = unsafe {
        let name = name.as_ref().filter(|name| !name.Buffer.is_null());
        name.map(|name| slice::from_raw_parts(name.Buffer, usize::from(name.Length) / 2))
    };
    let is_exempt = EXEMPT_THREAD.load(Ordering::Relaxed) == this_thread();
    match requested.filter(|_| !is_exempt).and_then(our_path) {
        Some(ours) => call(&ours),
        None => call(name),
    }
}

fn our_path(requested: &[u16]) -> Option<UNICODE_STRING> {
    let index = REPLACED.iter().position(|file| leads_to(requested, file))?;
    let path = &PATHS.get()?[index];
    let bytes = u16::try_from(size_of_val(&path[..])).ok()?;
    Some(UNICODE_STRING {
        Length: bytes - 2,
        MaximumLength: bytes,
        Buffer: path.as_ptr().cast_mut(),
    })
}

/// Whether the loader would take `path` for a file with this name, which is in lower-case ASCII.
fn leads_to(path: &[u16], file: &str) -> bool {
    let is_any = |unit: &u16, of: &[u8]| of.iter().any(|&it| *unit == it.into());
    let name = path
        .rsplit(|unit| is_any(unit, br"\/:"))
        .next()
        .unwrap_or(path);
    // Windows ignores dots and spaces at the end, but a dot keeps it from adding `.dll`.
    let ignored = name.iter().rev().take_while(|unit| is_any(unit, b". "));
    let significant = &name[..name.len() - ignored.count()];
    let expected = match name.iter().any(|unit| is_any(unit, b".")) {
        true => file,
        false => file.trim_end_matches(".dll"),
    };
    let lower_case = |&unit| u8::try_from(unit).ok().map(|it| it.to_ascii_lowercase());
    (significant.iter().map(lower_case)).eq(expected.bytes().map(Some))
}
