//! The three ways in which compilation fails.

use ptx_parser::{Diagnostic, Span};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The text is not PTX. This fails the whole module.
    #[error(transparent)]
    Invalid(Diagnostic),
    /// The text may be good PTX, but we cannot run it. This fails the kernels that reach it.
    #[error(transparent)]
    Unsupported(Diagnostic),
    /// A fault of ours.
    #[error("internal compiler error: {0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn invalid(span: Span, message: impl Into<String>) -> Self {
        Self::Invalid(Diagnostic::new(span, message))
    }

    pub(crate) fn unsupported(span: Span, message: impl Into<String>) -> Self {
        Self::Unsupported(Diagnostic::new(span, message))
    }
}
