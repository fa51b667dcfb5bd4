//! Why a call failed, and the code that CUDA gives for it.

use std::borrow::Cow;
use std::path::PathBuf;

use cuda_sys::*;
use log::Level;
use zluda_jit::ErrorKind;

use crate::objects::device_runtime::Fault;
use crate::objects::graph::capture::Violation;
use crate::{hip, settings};

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cuInit has not succeeded")]
    NotInitialized,
    #[error("this process was forked after cuInit: start it anew, or fork before using CUDA")]
    Forked,
    #[error(transparent)]
    Setting(#[from] settings::InvalidSetting),
    #[error(transparent)]
    NoDevice(#[from] hip::DiscoveryError),
    #[error("{0}")]
    InvalidValue(&'static str),
    #[error("there is no such device")]
    InvalidDevice,
    #[error("{0}")]
    InvalidContext(&'static str),
    #[error("the context was destroyed, or is a primary context that nobody retains")]
    ContextDestroyed,
    #[error("{0}")]
    InvalidHandle(&'static str),
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("the work has not finished")]
    NotReady,
    #[error("there is not that much memory")]
    OutOfMemory,
    #[error("the kernel needs {needed} bytes of stack for each thread, and HIP allows {allowed}")]
    StackTooLarge { needed: usize, allowed: usize },
    #[error("part of the range is already registered or pinned")]
    AlreadyRegistered,
    #[error("the blocks of the cooperative launch cannot all run at once")]
    GridNotResident,
    #[error("no registered range starts at that address")]
    NotRegistered,
    #[error("the device cannot reach that device's memory")]
    PeerUnsupported,
    #[error("peer access is already enabled")]
    PeerAlreadyEnabled,
    #[error("peer access is not enabled")]
    PeerNotEnabled,
    #[error("this process has already opened that memory")]
    AlreadyOpened,
    #[error("the device has no such limit")]
    UnsupportedLimit,
    #[error("the device has no execution affinity")]
    UnsupportedAffinity,
    #[error("a host function may not call CUDA")]
    InsideHostFunction,
    #[error("a library's module is unloaded with the library")]
    OwnedByLibrary,
    #[error("cannot read {}: {source}", path.display())]
    File {
        path: PathBuf,
        source: std::io::Error,
    },
    #[error("cannot write the file: {0}")]
    CannotWrite(std::io::Error),
    #[error("{0}")]
    IllegalState(&'static str),
    #[error(transparent)]
    Capture(#[from] Violation),
    #[error("the graph has a cycle through the node {0:#x}")]
    Cycle(usize),
    #[error("a conditional body cannot have the type or the context of the node {0:#x}")]
    UnfitForBody(usize),
    #[error("the answer would leave out edge data")]
    LossyQuery,
    #[error("the graph differs from the executable in more than an update can change")]
    UpdateRefused,
    #[error("{0} is not supported")]
    Unsupported(Cow<'static, str>),
    #[error("this function is not implemented")]
    NotImplemented,
    #[error(transparent)]
    Jit(#[from] zluda_jit::Error),
    #[error(transparent)]
    Fault(Fault),
    #[error(transparent)]
    Hip(#[from] hip::Error),
    #[error("the driver panicked, which is a bug in ZLUDA")]
    Panic,
}

impl Error {
    pub fn unsupported(what: impl Into<Cow<'static, str>>) -> Self {
        Self::Unsupported(what.into())
    }

    pub fn code(&self) -> CUresult {
        match self {
            Self::NotInitialized | Self::Forked => CUDA_ERROR_NOT_INITIALIZED,
            Self::Setting(_) | Self::InvalidValue(_) => CUDA_ERROR_INVALID_VALUE,
            Self::NoDevice(_) => CUDA_ERROR_NO_DEVICE,
            Self::InvalidDevice => CUDA_ERROR_INVALID_DEVICE,
            Self::InvalidContext(_) => CUDA_ERROR_INVALID_CONTEXT,
            Self::ContextDestroyed => CUDA_ERROR_CONTEXT_IS_DESTROYED,
            Self::InvalidHandle(_) => CUDA_ERROR_INVALID_HANDLE,
            Self::NotFound(_) => CUDA_ERROR_NOT_FOUND,
            Self::NotReady => CUDA_ERROR_NOT_READY,
            Self::OutOfMemory => CUDA_ERROR_OUT_OF_MEMORY,
            Self::StackTooLarge { .. } => CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
            Self::GridNotResident => CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
            Self::AlreadyRegistered => CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
            Self::NotRegistered => CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
            Self::PeerUnsupported => CUDA_ERROR_PEER_ACCESS_UNSUPPORTED,
            Self::PeerAlreadyEnabled => CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED,
            Self::PeerNotEnabled => CUDA_ERROR_PEER_ACCESS_NOT_ENABLED,
            Self::AlreadyOpened => CUDA_ERROR_MAP_FAILED,
            Self::UnsupportedLimit => CUDA_ERROR_UNSUPPORTED_LIMIT,
            Self::UnsupportedAffinity => CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY,
            Self::InsideHostFunction | Self::OwnedByLibrary => CUDA_ERROR_NOT_PERMITTED,
            Self::CannotWrite(_) => CUDA_ERROR_OPERATING_SYSTEM,
            Self::IllegalState(_) => CUDA_ERROR_ILLEGAL_STATE,
            Self::Capture(violation) => violation.code(),
            Self::Cycle(_) | Self::UnfitForBody(_) => CUDA_ERROR_INVALID_VALUE,
            Self::LossyQuery => CUDA_ERROR_LOSSY_QUERY,
            Self::UpdateRefused => CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
            Self::File { .. } => CUDA_ERROR_FILE_NOT_FOUND,
            Self::Unsupported(_) | Self::NotImplemented => CUDA_ERROR_NOT_SUPPORTED,
            Self::Jit(error) => match error.kind() {
                ErrorKind::InvalidImage => CUDA_ERROR_INVALID_IMAGE,
                ErrorKind::NoPtx => CUDA_ERROR_NO_BINARY_FOR_GPU,
                ErrorKind::InvalidPtx => CUDA_ERROR_INVALID_PTX,
                ErrorKind::Unsupported | ErrorKind::Compiler => CUDA_ERROR_NOT_SUPPORTED,
            },
            Self::Fault(fault) => fault.code(),
            Self::Hip(error) => error.cuda_code(),
            Self::Panic => CUDA_ERROR_UNKNOWN,
        }
    }

    /// A user sees what NVIDIA's driver would have done and we could not. A program's own mistakes,
    /// which it may make on purpose as a probe, are quiet.
    pub fn level(&self) -> Level {
        match self {
            // Hiding every device is the usual way to keep a program on the CPU.
            Self::NoDevice(hip::DiscoveryError::NoneVisible) => Level::Info,
            Self::Setting(_) | Self::NoDevice(_) | Self::Jit(_) | Self::Panic => Level::Error,
            Self::Unsupported(_) | Self::NotImplemented | Self::StackTooLarge { .. } => Level::Warn,
            Self::Hip(error) if !error.is_out_of_memory() => Level::Warn,
            Self::NotReady => Level::Trace,
            _ => Level::Debug,
        }
    }
}

pub const NULL_POINTER: Error = Error::InvalidValue("a pointer is null");

/// Refuses an argument, with `CUDA_ERROR_INVALID_VALUE` and `complaint`, unless `valid`.
pub fn require(valid: bool, complaint: &'static str) -> Result {
    if valid {
        Ok(())
    } else {
        Err(Error::InvalidValue(complaint))
    }
}

/// Refuses any of `flags` that is not among the `known` ones.
pub fn require_flags(flags: u32, known: u32) -> Result {
    require(flags & !known == 0, "unknown flags")
}
