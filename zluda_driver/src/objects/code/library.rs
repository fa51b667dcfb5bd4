//! A library: a program that serves every context, with a module in each one that uses it.

use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwap;
use cuda_sys::{CUkern_st, CUlib_st};

use super::function::Function;
use super::module::{Module, Origin};
use super::program::Program;
use crate::error::{Error, Result};
use crate::objects::context::Context;
use crate::objects::driver::Driver;
use crate::objects::handle::{Borrowed, Handle, Object, object};

pub struct Library {
    pub handle: Handle<Self>,
    pub program: Arc<Program>,
    /// Indexed as the program's kernels, and filled on demand.
    kernels: Box<[OnceLock<Handle<Kernel>>]>,
    modules: ArcSwap<Vec<Arc<Module>>>,
}

object!(Library, CUlib_st, Error::InvalidHandle("not a library"));

/// One of a library's kernels, in no particular context.
pub struct Kernel {
    handle: Handle<Self>,
    pub library: Arc<Library>,
    pub index: usize,
}

object!(Kernel, CUkern_st, Error::InvalidHandle("not a kernel"));

impl Library {
    pub fn new(program: Arc<Program>) -> Arc<Self> {
        let library = Self::registry().insert(|handle| Self {
            handle,
            kernels: (0..program.kernel_count())
                .map(|_| OnceLock::new())
                .collect(),
            program,
            modules: ArcSwap::default(),
        });
        let contexts = Context::registry().iter().filter(|c| c.is_active());
        contexts.for_each(|context| library.preload(&context));
        library
    }

    /// With eager loading, loads the library into a context before its first use there.
    pub(in crate::objects) fn preload(&self, context: &Context) {
        if Driver::get().is_ok_and(|driver| driver.settings.eager_loading) {
            // If this fails, it fails again for the call that needs it.
            let _ = self.module_in(context.handle);
        }
    }

    pub fn kernel_at(self: &Arc<Self>, index: usize) -> Handle<Kernel> {
        *self.kernels[index].get_or_init(|| {
            let kernel = Kernel::registry().insert(|handle| Kernel {
                handle,
                library: self.clone(),
                index,
            });
            kernel.handle
        })
    }

    pub fn module_in(&self, context: Handle<Context>) -> Result<Arc<Module>> {
        if let Some(module) = find(&self.modules.load(), context) {
            return Ok(module.clone());
        }
        let module = Module::new(
            self.program.clone(),
            &*context.get()?,
            Origin::Library(self.handle),
        )?;
        let before = self.modules.rcu(|modules| {
            let new = find(modules, context).is_none().then_some(&module);
            Vec::from_iter(modules.iter().chain(new).cloned())
        });
        match find(&before, context) {
            None => Ok(module),
            // Another thread was quicker.
            Some(winner) => module.retire().map(|()| winner.clone()),
        }
    }

    pub fn unload(&self) -> Result {
        self.handle.remove()?;
        let kernels = self.kernels.iter().filter_map(OnceLock::get);
        kernels.for_each(|kernel| drop(kernel.remove()));
        let modules = self.modules.swap(Arc::default());
        modules.iter().for_each(|module| drop(module.retire()));
        Ok(())
    }

    /// Lets go of a context's modules, which are still registered and so are not dropped here.
    pub(in crate::objects) fn forget_context(context: Handle<Context>) {
        for library in Self::registry().iter() {
            if find(&library.modules.load(), context).is_some() {
                library.modules.rcu(|modules| {
                    Vec::from_iter(modules.iter().filter(|m| m.context != context).cloned())
                });
            }
        }
    }
}

fn find(modules: &[Arc<Module>], context: Handle<Context>) -> Option<&Arc<Module>> {
    modules.iter().find(|module| module.context == context)
}

impl Function {
    /// The library's kernel that this function is an instance of, if it is one.
    pub(in crate::objects) fn kernel(&self) -> Option<Handle<Kernel>> {
        match self.module.origin {
            Origin::Library(library) => Some(library.get().ok()?.kernel_at(self.index)),
            Origin::Loaded => None,
        }
    }
}

impl Kernel {
    #[inline(always)]
    pub fn function_in(&self, context: Handle<Context>) -> Result<Borrowed<Function>> {
        let function = match find(&self.library.modules.load(), context) {
            Some(module) => module.function_at(self.index),
            None => self.library.module_in(context)?.function_at(self.index),
        };
        function.borrow()
    }
}
