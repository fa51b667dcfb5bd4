//! From an LLVM module to a relocatable object, in a way that no LLVM error ends the process.

mod attributes;
mod diagnostics;
mod inspect;
mod irreducible;
mod pipeline;
mod rewrites;
mod worker;

pub use rewrites::FLUSH_F32;

use inkwell::{context::Context, module::Module};

use crate::{LoadError, Target};
use diagnostics::DiagnosedContext;
use pipeline::Pipeline;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum OptLevel {
    None,
    /// What clang does for HIP at `-O3`.
    Full,
}

/// LLVM's subtarget features for our code.
///
/// With 16-bit registers, LLVM 22 crashes on a copy of a scalar register's upper half, and without
/// optimisation it loses half of a 64-bit byte swap.
fn features(target: &Target) -> String {
    target.features() + ",-real-true16"
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// A relocatable ELF object.
    Object,
    Assembly,
    /// The module's text after optimisation.
    LlvmIr,
}

/// A failure on LLVM's side of [`compile`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The module is valid, but does not fit the GPU: it needs too much LDS, for one.
    #[error("{0}")]
    Diagnosed(String),
    #[error("internal compiler error: invalid LLVM IR: {0}")]
    InvalidIr(String),
    #[error("internal compiler error: LLVM gave up: {0}")]
    Fatal(String),
    #[error("internal compiler error: {0}")]
    Panic(String),
    #[error("cannot start a compiler thread: {0}")]
    NoThread(String),
    #[error(transparent)]
    Unloadable(#[from] LoadError),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CompileError<E> {
    /// What the `build` function returned.
    #[error(transparent)]
    Build(E),
    #[error(transparent)]
    Llvm(#[from] Error),
}

/// Compiles the module that `build` fills in. Any number of threads may call this at once.
///
/// `build` gets an empty module that has its triple, data layout and code-object version. The
/// module is a whole program: only kernels and variables are visible outside it, and no function
/// is taken for one of a standard library because of its name.
///
/// `build` and LLVM run on a thread of their own, with a large stack.
pub fn compile<E: Send + 'static>(
    target: &'static Target,
    level: OptLevel,
    output: Output,
    build: impl for<'ctx> FnOnce(&'ctx Context, &Module<'ctx>) -> Result<(), E> + Send + 'static,
) -> Result<Vec<u8>, CompileError<E>> {
    worker::run(move || {
        let pipeline = Pipeline::new(target, level)?;
        let context = DiagnosedContext::new();
        let module = pipeline.empty_module(&context);
        build(&context, &module).map_err(CompileError::Build)?;
        // inkwell's `link_in_module` leaves its own handler behind, with a dangling pointer.
        context.install_handler();
        attributes::apply(&module, target, level);
        context.check(pipeline.verify(&module))?;
        context.check(pipeline.optimise(&module))?;
        rewrites::apply(&module, target, level);
        context.check(pipeline.give_loops_one_entry(&module))?;
        Ok(context.check(pipeline.emit(&module, output))?)
    })?
}
