//! Why an image yields no PTX.

use super::{Code, linked::VERSION};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    /// The image is sound, and holds only this.
    #[error(
        "the module has no PTX, which an AMD GPU needs: it holds {}. \
         Rebuild it with `nvcc -gencode arch=compute_80,code=compute_80`, \
         or in CMake with `CMAKE_CUDA_ARCHITECTURES=80-virtual`",
        list(.0)
    )]
    NoPtx(Vec<Code>),
    #[error("expected PTX, a fat binary or a cubin, but this is {0}")]
    NotAModule(&'static str),
    #[error("malformed fat binary: {0}")]
    Malformed(String),
    #[error("malformed cubin: {0}")]
    MalformedCubin(String),
    #[error("the linker's output is damaged ({0}): link it again")]
    DamagedLink(&'static str),
    #[error(
        "the linker's output has format version {0}, and this release reads up to version \
         {VERSION}: upgrade ZLUDA, or link it again"
    )]
    NewerLink(u32),
    #[error("malformed program, library or archive: {0}")]
    MalformedHostFile(#[from] object::read::Error),
}

impl ImageError {
    pub(super) fn malformed(reason: impl Into<String>) -> Self {
        Self::Malformed(reason.into())
    }
}

fn list(contents: &[Code]) -> String {
    if contents.is_empty() {
        return "no code at all".to_owned();
    }
    let items: Vec<_> = contents.iter().map(Code::to_string).collect();
    format!("only {}", items.join(", "))
}
