//! A function: one kernel of a module, which is linked and loaded when first needed.

use std::sync::{Arc, OnceLock};

use cuda_sys::{CUfunc_st, CUfunction};
use parking_lot::Mutex;
use zluda_jit::{CompiledKernel, Variant};

use super::context::Context;
use super::driver::Driver;
use super::handle::{Borrowed, Handle, Object, object};
use super::library::Kernel;
use super::module::Module;
use super::profile::{Preferences, Profile};
use crate::diagnosis::Registration;
use crate::error::{Error, Result};
use crate::hip;

pub struct Function {
    // Before `module`, so that the code is unloaded before the variables that it refers to.
    code: [OnceLock<(hip::Kernel, Registration)>; Variant::COUNT],
    pub handle: Handle<Self>,
    pub module: Arc<Module>,
    pub index: usize,
    pub staged: Mutex<StagedLaunch>,
    preferences: Preferences,
}

/// What the calls before `cuLaunchGrid` have set.
#[derive(Clone, Default)]
pub struct StagedLaunch {
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    pub arguments: Vec<u8>,
    pub argument_bytes: usize,
}

object!(Function, CUfunc_st, Error::InvalidHandle("not a function"));

impl Function {
    pub(super) fn register(module: Arc<Module>, index: usize) -> Handle<Self> {
        let function = Self::registry().insert(|handle| Self {
            code: Default::default(),
            handle,
            module,
            index,
            staged: Mutex::default(),
            preferences: Preferences::default(),
        });
        function.handle
    }

    /// Finds a function. A library's kernel may stand for its function in `context`.
    pub fn resolve(
        raw: CUfunction,
        context: impl FnOnce() -> Result<Handle<Context>>,
    ) -> Result<Borrowed<Self>> {
        let kernel = Handle::<Kernel>::from_raw(raw.cast());
        if kernel.has_kind() {
            return kernel.borrow()?.function_in(context()?);
        }
        Handle::from_raw(raw).borrow()
    }

    pub fn profile(&self) -> Result<Profile<'_>> {
        let module = &self.module;
        Ok(Profile {
            overrides: Some(&self.preferences),
            ..module.program.profile(self.index, module.device)?
        })
    }

    pub fn is_loaded(&self) -> bool {
        self.code.iter().any(|code| code.get().is_some())
    }

    pub fn load(&self) -> Result {
        self.code(Variant::default()).map(drop)
    }

    pub(super) fn compiled(&self, variant: Variant) -> Result<&CompiledKernel> {
        (self.module.program).compiled(self.index, self.module.device, variant)
    }

    pub(super) fn code(&self, variant: Variant) -> Result<&hip::Kernel> {
        let slot = &self.code[variant.index()];
        if let Some((code, _)) = slot.get() {
            return Ok(code);
        }
        let compiled = self.compiled(variant)?;
        let addresses: Vec<_> = self.module.variables.iter().map(|v| v.address).collect();
        let context = self.module.context.get()?;
        let block = compiled
            .services()
            .map(|_| context.runtime().block_address(&context));
        let code_object = compiled.link(&addresses, block.transpose()?)?;
        if let Some(kept) = &Driver::get()?.kept_code {
            kept.add(compiled.symbol(), &code_object);
        }
        let code = hip::Kernel::load(self.module.device.hip, code_object, compiled.symbol())?;
        log::info!("loaded the kernel {}", compiled.symbol().to_string_lossy());
        let registration = Registration::new(
            &code,
            &self.module.program,
            self.index,
            variant,
            self.module.device,
        );
        // If another thread was quicker, its copy is as good.
        Ok(&slot.get_or_init(|| (code, registration)).0)
    }
}
