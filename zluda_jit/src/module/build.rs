//! Takes kernels through our passes and through LLVM.

use std::time::Instant;

use llvm_zluda::{CompileError, OptLevel, Output, Target};
use ptx::{emit::Storage, ir, passes::Pipeline};

use super::Module;
use crate::{
    CompiledKernel, Error, Kernel, Variant,
    compiled::{Needs, Origin},
    variable::VariableIndices,
};

impl Module {
    pub(super) fn build(
        &self,
        kernel: &Kernel,
        target: &'static Target,
        variant: Variant,
    ) -> Result<CompiledKernel, Error> {
        self.build_as(kernel, target, variant, self.has_probes)
    }

    pub(super) fn build_as(
        &self,
        kernel: &Kernel,
        target: &'static Target,
        variant: Variant,
        with_lines: bool,
    ) -> Result<CompiledKernel, Error> {
        log::debug!("compiling the kernel {}", kernel.name);
        let start = Instant::now();
        let pipeline = match self.has_probes {
            true => Pipeline::with_probes(self.level),
            false => Pipeline::new(self.level),
        };
        let pipeline = variant.narrow(pipeline.for_target(target));
        let (mut unit, variables) = self.prepare(&[kernel.id], &pipeline)?;
        variant.bound_blocks(&mut unit);
        unit.has_lines = with_lines;
        let needs = Needs::of(&unit, variables);
        let object = self.generate(unit, Storage::Driver, target, self.level, Output::Object)?;
        CompiledKernel::new(&kernel.name, object, needs, Origin::since(start, false))
    }

    /// The unit of compilation for some kernels, after our passes.
    pub(super) fn prepare(
        &self,
        kernels: &[ir::FunctionId],
        pipeline: &Pipeline,
    ) -> Result<(ir::Module, &VariableIndices), Error> {
        let (mut unit, variables) = self.program.unit(kernels)?;
        pipeline
            .run(&mut unit)
            .map_err(|error| self.program.sources.locate(error))?;
        Ok((unit, variables))
    }

    pub(super) fn generate(
        &self,
        unit: ir::Module,
        storage: Storage,
        target: &'static Target,
        level: OptLevel,
        output: Output,
    ) -> Result<Vec<u8>, Error> {
        let generated = llvm_zluda::compile(target, level, output, move |context, module| {
            ptx::emit::emit(&unit, storage, target, context, module)
        });
        generated.map_err(|error| match error {
            CompileError::Build(error) => self.program.sources.locate(error),
            CompileError::Llvm(error) => Error::compiler(error),
        })
    }
}
