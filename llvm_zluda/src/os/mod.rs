//! What differs between operating systems: how LLVM gets into the process.

#[cfg(windows)]
mod windows;

#[cfg(windows)]
pub use windows::load_llvm;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot load LLVM: {0}")]
pub struct LoadError(String);

/// Comes before any call of LLVM, which here is linked in.
#[cfg(not(windows))]
pub fn load_llvm() -> Result<(), LoadError> {
    Ok(())
}
