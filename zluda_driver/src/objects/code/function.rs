//! A function: one kernel of a module, which is linked and loaded when first needed.

use std::sync::Arc;

use cuda_sys::{CUfunc_st, CUfunction};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use zluda_jit::{CompiledKernel, Variant};

use super::library::Kernel;
use super::module::Module;
use super::properties::{Preferences, Properties};
use crate::diagnosis::Registration;
use crate::error::{Error, Result};
use crate::hip;
use crate::objects::context::Context;
use crate::objects::driver::Driver;
use crate::objects::handle::{Borrowed, Handle, Object, object};

pub struct Function {
    // Before `module`, so that the code is unloaded before the variables that it refers to.
    code: [OnceCell<Code>; Variant::COUNT],
    pub handle: Handle<Self>,
    pub module: Arc<Module>,
    pub index: usize,
    pub staged: Mutex<StagedLaunch>,
    preferences: Preferences,
}

/// One variant of a function, which HIP has loaded.
pub(in crate::objects) struct Code {
    pub hip: hip::Kernel,
    pub compiled: Arc<CompiledKernel>,
    _registration: Registration,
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
    pub(in crate::objects) fn register(module: Arc<Module>, index: usize) -> Handle<Self> {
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
    #[inline(always)]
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

    #[inline(always)]
    pub fn properties(&self) -> Result<Properties<'_>> {
        let module = &self.module;
        Ok(Properties {
            overrides: Some(&self.preferences),
            ..module.program.properties(self.index, module.device)?
        })
    }

    pub fn is_loaded(&self) -> bool {
        self.code.iter().any(|code| code.get().is_some())
    }

    pub fn load(&self) -> Result {
        self.code(Variant::default()).map(drop)
    }

    #[inline]
    pub(in crate::objects) fn code(&self, variant: Variant) -> Result<&Code> {
        self.code[variant.index()].get_or_try_init(|| self.link_and_load(variant))
    }

    #[cold]
    fn link_and_load(&self, variant: Variant) -> Result<Code> {
        let (program, device) = (&self.module.program, self.module.device);
        let compiled = program.compiled(self.index, device, variant)?.clone();
        let addresses: Vec<_> = self.module.variables.iter().map(|v| v.address).collect();
        let context = self.module.context.get()?;
        let block = compiled
            .services()
            .map(|_| context.runtime().block_address(&context));
        let code_object = compiled.link(&addresses, block.transpose()?)?;
        if let Some(kept) = &Driver::get()?.kept_code {
            kept.add(compiled.symbol(), &code_object);
        }
        let hip = hip::Kernel::load(device.hip, code_object, compiled.symbol())?;
        log::info!("loaded the kernel {}", compiled.symbol().to_string_lossy());
        Ok(Code {
            _registration: Registration::new(&hip, program, self.index, variant, device),
            hip,
            compiled,
        })
    }
}
