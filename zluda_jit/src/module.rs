//! A loaded module: checked PTX, and the kernels compiled from it so far.

use std::sync::{Arc, OnceLock};

use llvm_zluda::{CompileError, OptLevel, Output, Target};
use parking_lot::Mutex;
use ptx::{emit::Storage, ir, passes::Pipeline};
use rustc_hash::FxHashMap;

use crate::{
    CompiledKernel, Error, Image, Kernel, Variable,
    cache::{Cache, Key},
    compiled::Needs,
    source::{Source, Sources},
    variable::{self, VariableIndices},
};

type Compilation = OnceLock<Result<Arc<CompiledKernel>, Error>>;

/// How to load a module.
#[derive(Debug, Clone, Copy)]
pub struct LoadOptions<'a> {
    /// What messages call the PTX, unless the image names its source.
    pub name: &'a str,
    pub cache: Option<&'a Cache>,
}

impl Default for LoadOptions<'_> {
    fn default() -> Self {
        Self {
            name: "<ptx>",
            cache: None,
        }
    }
}

#[derive(Debug)]
pub struct Module {
    /// A hash of the PTX.
    key: Key,
    cache: Option<Cache>,
    pub(crate) sources: Sources,
    pub(crate) ir: ir::Module,
    kernels: Vec<Kernel>,
    variables: Vec<Variable>,
    variable_indices: VariableIndices,
    compilations: Mutex<FxHashMap<(usize, &'static Target), Arc<Compilation>>>,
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
        let (sources, ir) = Sources::link(units.into_iter().map(Source::lower))?;
        let (variables, variable_indices) = variable::describe(&ir);
        Ok(Self {
            key,
            cache: options.cache.cloned(),
            sources,
            kernels: ir.functions.iter().filter_map(Kernel::describe).collect(),
            variables,
            variable_indices,
            compilations: Mutex::default(),
            ir,
        })
    }

    /// 80 for `.target sm_80`.
    pub fn ptx_target(&self) -> u32 {
        self.ir.target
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
        let declared = self.kernel(kernel)?;
        let compilation = self
            .compilations
            .lock()
            .entry((kernel, target))
            .or_default()
            .clone();
        let obtain = || self.fetch_or_build(declared, target).map(Arc::new);
        compilation.get_or_init(obtain).clone()
    }

    fn fetch_or_build(
        &self,
        kernel: &Kernel,
        target: &'static Target,
    ) -> Result<CompiledKernel, Error> {
        let (name, level) = (&kernel.name, OptLevel::Full);
        let Some(cache) = &self.cache else {
            return self.build(kernel, target, level);
        };
        let key = self.key.compiled_to((name, target, level));
        if let Some(found) = cache
            .get(key)
            .and_then(|bytes| CompiledKernel::from_bytes(name, &bytes))
        {
            log::debug!("found the kernel {name} in the cache");
            return Ok(found);
        }
        let built = self.build(kernel, target, level)?;
        let _ = cache.put(key, &built.to_bytes()?);
        Ok(built)
    }

    fn build(
        &self,
        kernel: &Kernel,
        target: &'static Target,
        level: OptLevel,
    ) -> Result<CompiledKernel, Error> {
        log::debug!("compiling the kernel {}", kernel.name);
        let unit = self.prepare(&[kernel.id], &Pipeline::new(level))?;
        let needs = Needs::of(&unit, &self.variable_indices);
        let object = self.generate(unit, Storage::Driver, target, level, Output::Object)?;
        CompiledKernel::new(&kernel.name, object, needs)
    }

    pub(crate) fn kernel(&self, index: usize) -> Result<&Kernel, Error> {
        let missing = || Error::compiler(format!("the module has no kernel number {index}"));
        self.kernels.get(index).ok_or_else(missing)
    }

    /// The unit of compilation for some kernels, after our passes.
    pub(crate) fn prepare(
        &self,
        kernels: &[ir::FunctionId],
        pipeline: &Pipeline,
    ) -> Result<ir::Module, Error> {
        let mut unit = self.ir.with_kernels(kernels);
        pipeline
            .run(&mut unit)
            .map_err(|error| self.sources.locate(error))?;
        Ok(unit)
    }

    pub(crate) fn generate(
        &self,
        unit: ir::Module,
        storage: Storage,
        target: &'static Target,
        level: OptLevel,
        output: Output,
    ) -> Result<Vec<u8>, Error> {
        let generated = llvm_zluda::compile(target, level, output, move |context, module| {
            ptx::emit::emit(&unit, storage, context, module)
        });
        generated.map_err(|error| match error {
            CompileError::Build(error) => self.sources.locate(error),
            CompileError::Llvm(error) => Error::compiler(error),
        })
    }
}
