//! The three ways in which compilation fails.

use ptx_parser::{Diagnostic, Span, limits::Limit};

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

/// Refuses the PTX at `span` if `amount` exceeds the limit.
pub(crate) fn require_within(limit: Limit, amount: u64, span: Span) -> Result<()> {
    (limit.check(amount)).map_err(|exceeded| Error::unsupported(span, exceeded.to_string()))
}

/// Adds up the amounts, and refuses the PTX at the one that takes the sum past the limit.
pub(crate) fn require_sum_within(
    limit: Limit,
    amounts: impl IntoIterator<Item = (Span, u64)>,
) -> Result<()> {
    let mut sum = 0_u64;
    amounts.into_iter().try_for_each(|(span, amount)| {
        sum = sum.saturating_add(amount);
        require_within(limit, sum, span)
    })
}
