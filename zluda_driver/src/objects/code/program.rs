//! The part of a module that no context owns: its PTX, its compiled kernels, its managed variables.

use std::ffi::{CStr, CString};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use once_cell::sync::OnceCell;
use rustc_hash::FxHashMap;
use zluda_jit::{Checking, CompiledKernel, Image, LoadOptions, Variant};

use super::properties::{Preferences, Properties};
use super::variable::{self, Variable};
use crate::diagnosis::Sanitizer;
use crate::error::{Error, Result};
use crate::objects::device::Device;
use crate::objects::driver::Driver;
use crate::objects::texture::Usage;
use crate::report::progress;

pub struct Program {
    pub jit: zluda_jit::Module,
    /// Indexed as `jit.variables()`, with None for those that each context has its own of.
    pub(in crate::objects) managed: Vec<Option<Arc<Variable>>>,
    kernels: Vec<KernelEntry>,
    kernel_indices: FxHashMap<CString, usize>,
    /// Several units of a link can have a variable of the same name.
    variable_indices: OnceCell<FxHashMap<Vec<u8>, Vec<usize>>>,
}

/// What a caller asks of the compiler.
#[derive(Clone, Copy)]
pub struct Demands {
    pub checking: Checking,
    pub optimises: bool,
}

impl Default for Demands {
    fn default() -> Self {
        Self {
            checking: Checking::AsUsed,
            optimises: true,
        }
    }
}

struct KernelEntry {
    name: CString,
    /// Indexed as the driver's devices.
    on_devices: Box<[KernelOnDevice]>,
}

#[derive(Default)]
struct KernelOnDevice {
    variants: [OnceCell<Arc<CompiledKernel>>; Variant::COUNT],
    preferences: Preferences,
}

impl Program {
    /// `file` is where the image was read from, for messages.
    pub fn load(image: &Image, file: Option<&str>, demands: Demands) -> Result<Arc<Self>> {
        let Driver {
            settings, devices, ..
        } = Driver::get()?;
        let options = LoadOptions {
            name: file.unwrap_or(LoadOptions::default().name),
            checking: match settings.eager_loading {
                true => Checking::Whole,
                false => demands.checking,
            },
            cache: settings.cache.as_ref(),
        };
        let mut jit = zluda_jit::Module::load_with(image, options)?;
        if !demands.optimises {
            jit = jit.unoptimised();
        }
        if Sanitizer::get().is_some() {
            jit = jit.with_probes();
        }
        let entry = |kernel: &zluda_jit::Kernel| KernelEntry {
            // An identifier has no NUL.
            name: CString::new(&*kernel.name).unwrap_or_default(),
            on_devices: devices.iter().map(|_| KernelOnDevice::default()).collect(),
        };
        let kernels: Vec<_> = jit.kernels().iter().map(entry).collect();
        Ok(Arc::new(Self {
            variable_indices: OnceCell::new(),
            managed: variable::create_managed(&jit, &devices[0])?,
            kernel_indices: kernels.iter().map(|k| k.name.clone()).zip(0..).collect(),
            kernels,
            jit,
        }))
    }

    pub fn kernel_count(&self) -> usize {
        self.kernels.len()
    }

    pub fn find_kernel(&self, name: &CStr) -> Result<usize> {
        let index = self.kernel_indices.get(name);
        index.copied().ok_or(Error::NotFound("kernel"))
    }

    /// Finds a reference of some usage, or else an ordinary variable.
    pub(in crate::objects) fn find_variable(
        &self,
        name: &CStr,
        reference: Option<Usage>,
    ) -> Result<usize> {
        let by_name = self.variable_indices.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for (index, variable) in self.jit.variables().iter().enumerate() {
                let name = variable.name.as_bytes().to_vec();
                by_name.entry(name).or_default().push(index);
            }
            by_name
        });
        let named = by_name.get(name.to_bytes()).into_iter();
        let mut indices = named.flatten().copied();
        let index = indices.find(|&index| self.jit.variables()[index].reference == reference);
        index.ok_or(Error::NotFound("variable"))
    }

    pub fn managed_variable(&self, name: &CStr) -> Result<&Variable> {
        let variable = self.managed[self.find_variable(name, None)?].as_deref();
        variable.ok_or(Error::NotFound("managed variable"))
    }

    pub fn kernel_name(&self, index: usize) -> &CStr {
        &self.kernels[index].name
    }

    pub fn kernel_parameters(&self, index: usize) -> &[zluda_jit::Param] {
        &self.jit.kernels()[index].params
    }

    /// Compiles all kernels on all cores. One that fails does so again when it is used.
    pub(in crate::objects) fn compile_all(&self, device: &'static Device) {
        let (next, jit, target) = (AtomicUsize::new(0), &self.jit, device.target);
        let count = self.kernel_count();
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < count) {
                let _ = progress::compiling(|| jit.compile(index, target));
            }
        };
        // No pool: a guest leaves no threads behind.
        thread::scope(|scope| {
            for _ in 1..thread::available_parallelism()
                .map_or(1, usize::from)
                .min(count)
            {
                // If it cannot start, the others do its share.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }

    /// A kernel's code for a device, which is compiled now if it has not been.
    #[inline(always)]
    pub(in crate::objects) fn compiled(
        &self,
        index: usize,
        device: &Device,
        variant: Variant,
    ) -> Result<&Arc<CompiledKernel>> {
        let slot = &self.kernels[index].on_devices[device.index].variants[variant.index()];
        let compile = || self.jit.compile_variant(index, device.target, variant);
        Ok(slot.get_or_try_init(|| progress::compiling(compile))?)
    }

    /// Describes a kernel on a device, by its default variant.
    #[inline(always)]
    pub fn properties(&self, index: usize, device: &'static Device) -> Result<Properties<'_>> {
        let slot = &self.kernels[index].on_devices[device.index];
        let compiled = self.compiled(index, device, Variant::default())?;
        Ok(Properties {
            device,
            module: &self.jit,
            declaration: &self.jit.kernels()[index],
            compiled,
            preferences: &slot.preferences,
            overrides: None,
        })
    }
}
