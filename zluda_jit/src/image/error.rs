//! Why an image yields no PTX.

use std::fmt;

use super::{Code, limits::Exceeded, linked::VERSION};

/// A message names no more of a fat binary's entries than this.
const MAX_LISTED: usize = 24;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("{0}")]
    NoPtx(WithoutPtx),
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
    MalformedHostFile(String),
    #[error(transparent)]
    PastLimit(#[from] Exceeded),
}

impl ImageError {
    pub(super) fn malformed(reason: impl Into<String>) -> Self {
        Self::Malformed(reason.into())
    }
}

/// An image that is sound, but has nothing that we can run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WithoutPtx {
    pub(super) contents: Vec<Code>,
    /// An image in memory has no other name.
    pub(super) functions: Vec<String>,
    /// Outside a fat binary, a cubin has most likely been compiled as the program ran.
    pub(super) is_bare_cubin: bool,
}

impl fmt::Display for WithoutPtx {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Linkers put libraries' functions first.
        match &self.functions[..] {
            [] => write!(f, "the module"),
            [only] => write!(f, "the module of `{only}`"),
            [rest @ .., last] => write!(f, "the module of `{last}` and {} more", rest.len()),
        }?;
        let contents = list(&self.contents);
        write!(
            f,
            " has no PTX, which an AMD GPU needs: it holds {contents}. "
        )?;
        f.write_str(match self.is_bare_cubin {
            true => {
                "Rebuild it with `-lineinfo` or `-arch=compute_80`. If the program compiles it, \
                 clear the program's cache and start it with `zluda_with`, which sets that; \
                 if you set NVCC_APPEND_FLAGS yourself, add `-lineinfo` there"
            }
            false => {
                "Rebuild it with `nvcc -gencode arch=compute_80,code=compute_80`, \
                 or in CMake with `CMAKE_CUDA_ARCHITECTURES=80-virtual`"
            }
        })
    }
}

fn list(contents: &[Code]) -> String {
    if contents.is_empty() {
        return "no code at all".to_owned();
    }
    let mut items = Vec::from_iter(contents.iter().take(MAX_LISTED).map(Code::to_string));
    if contents.len() > MAX_LISTED {
        items.push(format!("and {} more", contents.len() - MAX_LISTED));
    }
    format!("only {}", items.join(", "))
}
