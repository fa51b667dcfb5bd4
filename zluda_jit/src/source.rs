//! A translation unit's text, kept so that errors can quote it.

use ptx::ir;
use ptx_parser::Diagnostic;

use crate::{Error, ErrorKind};

/// Later syntax errors mostly follow from the first few.
const MAX_ERRORS_SHOWN: usize = 5;

#[derive(Debug, Default)]
pub(crate) struct Source {
    pub name: String,
    pub text: Vec<u8>,
}

impl Source {
    pub fn lower(&self) -> Result<ir::Module, Error> {
        let mut arena = ptx_parser::Arena::default();
        let parsed = ptx_parser::parse(&self.text, &mut arena).into_result();
        let unit = parsed.map_err(|errors| {
            let shown = errors.iter().take(MAX_ERRORS_SHOWN);
            let shown: Vec<_> = shown.map(|error| self.render(error)).collect();
            Error::new(ErrorKind::InvalidPtx, shown.join("\n"))
        })?;
        ptx::lower(&unit).map_err(|error| self.locate(error))
    }

    pub fn locate(&self, error: ptx::Error) -> Error {
        match &error {
            ptx::Error::Invalid(found) => Error::new(ErrorKind::InvalidPtx, self.render(found)),
            ptx::Error::Unsupported(found) => {
                Error::new(ErrorKind::Unsupported, self.render(found))
            }
            ptx::Error::Internal(_) => Error::compiler(error),
        }
    }

    fn render(&self, diagnostic: &Diagnostic) -> String {
        diagnostic.render(&self.name, &self.text)
    }
}
