//! Detours' hooks, with the types of the functions that they stand before.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{io, mem, ptr};

use detours_sys2::{
    DetourAttach, DetourTransactionAbort, DetourTransactionBegin, DetourTransactionCommit,
};
use zluda_win32::Module;

/// Stands before an exported function, whose type is the function pointer `F`.
pub struct Hook<F> {
    module: &'static str,
    name: &'static CStr,
    /// The function's address, which Detours changes to that of its displaced first instructions.
    original: AtomicPtr<c_void>,
    signature: PhantomData<F>,
}

impl<F: Copy> Hook<F> {
    /// # Safety
    ///
    /// `F` must be the function's type.
    pub const unsafe fn new(module: &'static str, name: &'static CStr) -> Self {
        assert!(size_of::<F>() == size_of::<*mut c_void>());
        Self {
            module,
            name,
            original: AtomicPtr::new(ptr::null_mut()),
            signature: PhantomData,
        }
    }

    /// # Safety
    ///
    /// The hook must be attached, as it is when its replacement runs.
    pub unsafe fn original(&self) -> F {
        // SAFETY: This is the address of an `F`.
        unsafe { mem::transmute_copy(&self.original.load(Ordering::Relaxed)) }
    }
}

/// Hooks that take effect together, or not at all.
pub struct Transaction(());

impl Transaction {
    pub fn attach<F: Copy>(&self, hook: &'static Hook<F>, replacement: F) -> io::Result<()> {
        let function = Module::pin_loaded(hook.module)?.export(hook.name);
        let missing = || io::Error::other(format!("{} lacks {:?}", hook.module, hook.name));
        hook.original
            .store(function.ok_or_else(missing)?, Ordering::Relaxed);
        // SAFETY: Both functions have the type `F`, and the hook outlives the transaction.
        check(unsafe { DetourAttach(hook.original.as_ptr(), mem::transmute_copy(&replacement)) })
    }
}

/// Suspends no thread, since the program has started none while its first DLL initialises.
pub fn install(attach: impl FnOnce(&Transaction) -> io::Result<()>) -> io::Result<()> {
    // SAFETY: One transaction is begun and ended, on this thread.
    unsafe {
        check(DetourTransactionBegin())?;
        attach(&Transaction(())).inspect_err(|_| _ = DetourTransactionAbort())?;
        check(DetourTransactionCommit())
    }
}

fn check(code: i32) -> io::Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(code)),
    }
}
