//! Compilation without a driver: several kernels at once, with their variables inside.

use llvm_zluda::{OptLevel, Output, Target};
use ptx::{emit::Storage, passes::Pipeline};

use crate::{Error, Module, Variant};

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// Indices into [`Module::kernels`].
    pub kernels: &'a [usize],
    pub target: &'static Target,
    pub level: OptLevel,
    pub emit: Emit<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emit<'a> {
    CodeObject,
    Assembly,
    /// After LLVM's optimisation.
    LlvmIr,
    /// Our own IR, after the pass of this name or else after all.
    Ir {
        after: Option<&'a str>,
    },
}

/// The names of the passes that run at a level, in order.
pub fn pass_names(level: OptLevel) -> Vec<&'static str> {
    Pipeline::new(level)
        .passes()
        .iter()
        .map(|pass| pass.name)
        .collect()
}

impl Module {
    /// Takes a kernel through our passes, which find all that is unsupported, but not through LLVM.
    /// Gives what [`CompiledKernel::lanes_per_thread`](crate::CompiledKernel::lanes_per_thread) would.
    pub fn check(&self, kernel: usize, target: &Target) -> Result<u32, Error> {
        let pipeline = Pipeline::new(OptLevel::Full).for_target(target);
        let (unit, _) = self.prepare(&[self.kernel(kernel)?.id], &pipeline)?;
        Ok(unit.warps.lanes_per_thread())
    }

    /// Gives text, except for a code object.
    pub fn compile_offline(&self, request: &Request) -> Result<Vec<u8>, Error> {
        let Request {
            kernels,
            target,
            level,
            emit,
        } = *request;
        let kernels = kernels.iter().map(|&index| Ok(self.kernel(index)?.id));
        let kernels = kernels.collect::<Result<Vec<_>, Error>>()?;
        let mut pipeline = Pipeline::new(level).for_target(target);
        if emit == Emit::CodeObject {
            // No driver will look at the arguments of its launches.
            let variant = Variant {
                any_memory: true,
                ..Variant::default()
            };
            pipeline = variant.narrow(pipeline);
        }
        if let Emit::Ir { after: Some(name) } = emit {
            let unknown = || Error::compiler(format!("no pass named `{name}` runs at this level"));
            pipeline = pipeline.through(name).ok_or_else(unknown)?;
        }

        let (unit, _) = self.prepare(&kernels, &pipeline)?;
        let generate =
            |unit, output| self.generate(unit, Storage::CodeObject, target, level, output);
        match emit {
            Emit::Ir { .. } => Ok(unit.to_string().into_bytes()),
            Emit::LlvmIr => generate(unit, Output::LlvmIr),
            Emit::Assembly => generate(unit, Output::Assembly),
            Emit::CodeObject => llvm_zluda::link(&generate(unit, Output::Object)?, |_| None)
                .map_err(Error::compiler),
        }
    }
}
