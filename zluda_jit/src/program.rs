//! A module's IR: lowered whole, or in outline with each body left until a kernel reaches it.

use std::sync::{Arc, OnceLock};

use ptx::{Outline, ir};

use crate::{
    Error,
    source::{Source, Sources},
    variable::{self, VariableIndices},
};

#[derive(Debug)]
pub(crate) struct Program {
    pub sources: Sources,
    identity: u64,
    outline: Option<(Outline, VariableIndices)>,
    /// Beside an outline, this is made only for a kernel that needs it.
    whole: OnceLock<Result<(ir::Module, VariableIndices), Error>>,
}

impl Program {
    /// Checks all of the PTX. Also gives the module's declarations.
    pub fn whole(units: &[Arc<Source>], identity: u64) -> Result<(Self, ir::Module), Error> {
        let (sources, module) = Sources::link(units.iter().map(Source::lower), identity)?;
        let whole = (module.clone(), variable::indices(&module));
        let program = Self {
            sources,
            identity,
            outline: None,
            whole: Ok(whole).into(),
        };
        Ok((program, module))
    }

    /// Checks all but the bodies. Also gives the module's declarations.
    pub fn outline(units: &[Arc<Source>], identity: u64) -> Result<(Self, ir::Module), Error> {
        let (sources, module) = Sources::join(units.iter().map(Source::lower_outline), identity)?;
        let locate = |error| sources.locate(error);
        let outline = Outline::link(module).map_err(locate)?;
        let declarations = outline.declarations().map_err(locate)?;
        let program = Self {
            sources,
            identity,
            outline: Some((outline, variable::indices(&declarations))),
            whole: OnceLock::new(),
        };
        Ok((program, declarations))
    }

    pub fn is_outlined(&self) -> bool {
        self.outline.is_some()
    }

    /// Some kernels with all that they reach, and the meaning of its variables' handles.
    pub fn unit(
        &self,
        kernels: &[ir::FunctionId],
    ) -> Result<(ir::Module, &VariableIndices), Error> {
        if let Some((outline, indices)) = &self.outline {
            let unit = outline.with_kernels(kernels, |span| self.sources.text(span));
            if let Some(unit) = unit.map_err(|error| self.sources.locate(error))? {
                return Ok((unit, indices));
            }
        }
        let whole = self.whole.get_or_init(|| {
            let (_, module) = Sources::link(self.sources.iter().map(Source::lower), self.identity)?;
            let indices = variable::indices(&module);
            Ok((module, indices))
        });
        let (module, indices) = whole.as_ref().map_err(Clone::clone)?;
        Ok((module.with_kernels(kernels), indices))
    }
}
