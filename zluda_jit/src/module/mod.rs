//! A loaded module: checked PTX, and the kernels compiled from it so far.

mod build;
mod locate;
mod offline;

pub use locate::{PtxLine, SourceLine};
pub use offline::{Emit, Request, pass_names};

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use llvm_zluda::{OptLevel, Target};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::{
    CompiledKernel, Error, Image, Kernel, Variable, Variant,
    cache::{Cache, CacheError, Key},
    load::{self, LoadOptions},
    program::Program,
    source::Source,
    variable,
};

/// A kernel's index, and what it is compiled for.
type Product = (usize, &'static Target, Variant);
type Compilation = OnceLock<Result<Arc<CompiledKernel>, Error>>;

/// How a kernel stands with the cache. A path is that of its entry, until that is evicted.
#[derive(Debug)]
pub enum Precompiled {
    Found(PathBuf),
    Stored(PathBuf),
    NotStored(CacheError),
}

#[derive(Debug)]
pub struct Module {
    /// A hash of the PTX.
    key: Key,
    cache: Option<Cache>,
    program: Program,
    level: OptLevel,
    has_probes: bool,
    ptx_target: u32,
    kernels: Vec<Kernel>,
    variables: Vec<Variable>,
    compilations: Mutex<FxHashMap<Product, Arc<Compilation>>>,
}

impl Module {
    /// Parses, checks and links the image's PTX, and compiles nothing.
    pub fn load(image: &Image) -> Result<Self, Error> {
        Self::load_with(image, LoadOptions::default())
    }

    /// As [`Self::load`]. Messages call the PTX `name`, unless the image names its source.
    pub fn load_named(image: &Image, name: &str) -> Result<Self, Error> {
        Self::load_with(
            image,
            LoadOptions {
                name,
                ..LoadOptions::default()
            },
        )
    }

    pub fn load_with(image: &Image, options: LoadOptions) -> Result<Self, Error> {
        let units = Source::of_image(image, options.name)?;
        let key = Key::of(units.iter().map(|unit| &*unit.text));
        let (program, declared) = load::read(&units, key, options)?;
        Ok(Self {
            key,
            cache: options.cache.cloned(),
            program,
            level: OptLevel::Full,
            has_probes: false,
            ptx_target: declared.target,
            kernels: declared
                .functions
                .iter()
                .filter_map(Kernel::describe)
                .collect(),
            variables: variable::describe(&declared),
            compilations: Mutex::default(),
        })
    }

    /// Makes every kernel tell the software GPU what to check, and gives it a line table.
    pub fn with_probes(self) -> Self {
        Self {
            has_probes: true,
            compilations: Mutex::default(),
            ..self
        }
    }

    /// Leaves out LLVM's optimisations and ours.
    pub fn unoptimised(self) -> Self {
        Self {
            level: OptLevel::None,
            compilations: Mutex::default(),
            ..self
        }
    }

    /// 80 for `.target sm_80`.
    pub fn ptx_target(&self) -> u32 {
        self.ptx_target
    }

    /// Whether the load left the bodies unread.
    pub fn is_outlined(&self) -> bool {
        self.program.is_outlined()
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The variables that the driver must allocate and fill.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Compiles one of [`Self::kernels`], once for each target. Threads that want the same kernel
    /// wait for one compilation, and different kernels compile side by side.
    pub fn compile(
        &self,
        kernel: usize,
        target: &'static Target,
    ) -> Result<Arc<CompiledKernel>, Error> {
        self.compile_variant(kernel, target, Variant::default())
    }

    /// As [`Self::compile`], for any variant.
    pub fn compile_variant(
        &self,
        kernel: usize,
        target: &'static Target,
        variant: Variant,
    ) -> Result<Arc<CompiledKernel>, Error> {
        let declared = self.kernel(kernel)?;
        let compilation = self
            .compilations
            .lock()
            .entry((kernel, target, variant))
            .or_default()
            .clone();
        let obtain = || match &self.cache {
            Some(cache) => Ok(Arc::new(
                self.fetch_or_build(declared, target, variant, cache)?.0,
            )),
            None => self.build(declared, target, variant).map(Arc::new),
        };
        compilation.get_or_init(obtain).clone()
    }

    /// Sees to it that `cache` has a kernel, and keeps nothing in memory.
    pub fn precompile(
        &self,
        kernel: usize,
        target: &'static Target,
        cache: &Cache,
    ) -> Result<Precompiled, Error> {
        Ok(self
            .fetch_or_build(self.kernel(kernel)?, target, Variant::default(), cache)?
            .1)
    }

    fn fetch_or_build(
        &self,
        kernel: &Kernel,
        target: &'static Target,
        variant: Variant,
        cache: &Cache,
    ) -> Result<(CompiledKernel, Precompiled), Error> {
        let name = &kernel.name;
        let key = self
            .key
            .compiled_to((name, target, variant, self.level, self.has_probes));
        let found = cache
            .get(key)
            .and_then(|bytes| CompiledKernel::from_bytes(kernel, &bytes));
        if let Some(found) = found {
            log::debug!("found the kernel {name} in the cache");
            return Ok((found, Precompiled::Found(cache.path_of(key))));
        }
        let built = self.build(kernel, target, variant)?;
        let outcome = match cache.put(key, &built.to_bytes()?) {
            Ok(()) => Precompiled::Stored(cache.path_of(key)),
            Err(error) => Precompiled::NotStored(error),
        };
        Ok((built, outcome))
    }

    fn kernel(&self, index: usize) -> Result<&Kernel, Error> {
        let missing = || Error::compiler(format!("the module has no kernel number {index}"));
        self.kernels.get(index).ok_or_else(missing)
    }
}
