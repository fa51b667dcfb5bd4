//! A module: a program in one context, with that context's variables and functions.

use std::ffi::CStr;
use std::sync::{Arc, OnceLock};

use cuda_sys::CUmod_st;

use super::function::Function;
use super::library::Library;
use super::program::Program;
use super::variable::{self, Variable};
use crate::error::{Error, Result};
use crate::objects::context::Context;
use crate::objects::device::Device;
use crate::objects::driver::Driver;
use crate::objects::handle::{Handle, Object, object};
use crate::objects::texture::{Reference, Usage};

pub struct Module {
    pub handle: Handle<Self>,
    pub program: Arc<Program>,
    pub context: Handle<Context>,
    pub(in crate::objects) device: &'static Device,
    pub(in crate::objects) variables: Vec<Arc<Variable>>,
    pub(in crate::objects) references: Vec<Arc<Reference>>,
    pub(in crate::objects) origin: Origin,
    /// Indexed as the program's kernels, and filled on demand.
    functions: Box<[OnceLock<Handle<Function>>]>,
}

object!(Module, CUmod_st, Error::InvalidHandle("not a module"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Loaded,
    /// A library's instance, which goes when the library or the context does.
    Library(Handle<Library>),
}

impl Module {
    pub fn new(program: Arc<Program>, context: &Context, origin: Origin) -> Result<Arc<Self>> {
        let eager = Driver::get()?.settings.eager_loading;
        context.runtime().flush();
        let variables = variable::instantiate(&program, context)?;
        let references = program.jit.variables().iter().zip(&variables);
        let references = references
            .filter_map(|(declaration, variable)| {
                Some(Reference::create(
                    context,
                    declaration.reference?,
                    Some(variable.address),
                ))
            })
            .collect();
        let kernels = 0..program.kernel_count();
        let module = Self::registry().insert(|handle| Self {
            handle,
            program,
            context: context.handle,
            device: context.device,
            variables,
            references,
            origin,
            functions: kernels.clone().map(|_| OnceLock::new()).collect(),
        });
        if eager {
            module.program.compile_all(context.device);
            for index in kernels {
                // A kernel that fails must not take its siblings along. It fails again when used.
                let _ = module.function_at(index).get().and_then(|f| f.load());
            }
        }
        Ok(module)
    }

    /// A kernel's function, which may not be loaded yet.
    pub fn function_at(self: &Arc<Self>, index: usize) -> Handle<Function> {
        *self.functions[index].get_or_init(|| Function::register(self.clone(), index))
    }

    pub fn function(self: &Arc<Self>, name: &CStr) -> Result<Handle<Function>> {
        let function = self.function_at(self.program.find_kernel(name)?);
        // The CUDA runtime may look up all of a library's kernels, and gives up if one fails.
        if self.origin == Origin::Loaded {
            function.get()?.load()?;
        }
        Ok(function)
    }

    pub fn variable(&self, name: &CStr) -> Result<&Variable> {
        Ok(&self.variables[self.program.find_variable(name, None)?])
    }

    pub fn reference(&self, name: &CStr, usage: Usage) -> Result<Handle<Reference>> {
        let address = self.variables[self.program.find_variable(name, Some(usage))?].address;
        let found = self
            .references
            .iter()
            .find(|reference| reference.address == Some(address));
        Ok(found.ok_or(Error::NotFound("reference"))?.handle)
    }

    pub fn unload(&self) -> Result {
        if self.origin != Origin::Loaded {
            return Err(Error::OwnedByLibrary);
        }
        self.retire()
    }

    /// Waits for the module's kernels, then makes its handle and its functions' stale.
    pub(in crate::objects) fn retire(&self) -> Result {
        // After a fault nothing runs any more, so it is as safe to go on.
        let _ = self.device.hip.drain();
        if let Ok(context) = self.context.get() {
            context.runtime().flush();
        }
        self.handle.remove()?;
        let functions = self.functions.iter().filter_map(OnceLock::get);
        functions.for_each(|function| drop(function.remove()));
        self.references
            .iter()
            .for_each(|reference| drop(reference.handle.remove()));
        Ok(())
    }
}
