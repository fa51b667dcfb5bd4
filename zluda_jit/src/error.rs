//! Why a module did not load or a kernel did not compile.

use crate::image::ImageError;

/// Its text is the whole message for a user, with the line of PTX where there is one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    InvalidImage,
    /// The image holds only NVIDIA's machine code.
    NoPtx,
    /// Also a symbol that is undefined, defined twice or declared in two ways.
    InvalidPtx,
    Unsupported,
    /// LLVM refused the kernel, or the fault is ours.
    Compiler,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self {
            kind,
            message: message.to_string(),
        }
    }

    pub(crate) fn compiler(cause: impl ToString) -> Self {
        Self::new(ErrorKind::Compiler, cause)
    }

    /// Says which of several inputs is meant.
    pub(crate) fn about(self, input: &str) -> Self {
        Self::new(self.kind, format!("{input}: {}", self.message))
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::NoPtx(_) => Self::new(ErrorKind::NoPtx, error),
            ImageError::PastLimit(_) => Self::new(ErrorKind::Unsupported, error),
            _ => Self::new(ErrorKind::InvalidImage, error),
        }
    }
}
