//! Collects the errors that LLVM reports through its context.
//!
//! Without a handler LLVM exits on the first one. With a handler it carries on and claims success,
//! so every step's result has to be checked against what was collected.

use std::{
    cell::RefCell,
    ffi::{CStr, c_void},
    ops::Deref,
    rc::Rc,
};

use inkwell::{
    context::Context,
    llvm_sys::{
        LLVMDiagnosticSeverity,
        core::{
            LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription,
            LLVMGetDiagInfoSeverity,
        },
        prelude::LLVMDiagnosticInfoRef,
    },
};

use super::Error;

type Errors = RefCell<Vec<String>>;

pub(super) struct DiagnosedContext {
    // Declared first, and so dropped first: it points to `errors`.
    context: Context,
    errors: Rc<Errors>,
}

impl DiagnosedContext {
    pub(super) fn new() -> Self {
        let context = Self {
            context: Context::create(),
            errors: Rc::default(),
        };
        context.install_handler();
        context
    }

    pub(super) fn install_handler(&self) {
        let state = Rc::as_ptr(&self.errors).cast_mut().cast();
        // SAFETY: `errors` stays at its address, and outlives the context.
        unsafe { LLVMContextSetDiagnosticHandler(self.raw(), Some(collect), state) };
    }

    /// Passes on a step's result, unless an error was reported.
    pub(super) fn check<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        match self.errors.take().as_slice() {
            [] => result,
            errors => Err(Error::Diagnosed(errors.join("\n"))),
        }
    }
}

impl Deref for DiagnosedContext {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

extern "C" fn collect(diagnostic: LLVMDiagnosticInfoRef, state: *mut c_void) {
    // SAFETY: the diagnostic is live during this call.
    if unsafe { LLVMGetDiagInfoSeverity(diagnostic) } != LLVMDiagnosticSeverity::LLVMDSError {
        return;
    }
    // SAFETY: as above. The description is a C string that is ours to free.
    let message = unsafe {
        let description = LLVMGetDiagInfoDescription(diagnostic);
        let message = CStr::from_ptr(description).to_string_lossy().into_owned();
        LLVMDisposeMessage(description);
        message
    };
    // SAFETY: `state` is the pointer that `DiagnosedContext::new` registered.
    let errors = unsafe { &*state.cast::<Errors>() };
    // Without debug information, LLVM's idea of the place says nothing.
    let message = message.trim_start_matches("<unknown>:0:0: ").trim_end();
    errors.borrow_mut().push(message.to_owned());
}
