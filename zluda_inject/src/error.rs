//! Why a program could not be started.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// Tells the user. A closed stderr must change neither the status nor the other output.
pub fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "zluda_with: {message}");
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find this program's own path: {0}")]
    OwnPath(io::Error),
    #[cfg(target_os = "linux")]
    #[error("{0} is missing; keep the installation's bin and lib folders side by side")]
    MissingLibrary(PathBuf),
    #[cfg(windows)]
    #[error("{0} is missing; keep all the files of the zip in one folder")]
    MissingLibrary(PathBuf),
    #[cfg(windows)]
    #[error("{0} is no DLL for 64-bit Windows; unpack the zip again")]
    DamagedLibrary(PathBuf),
    #[cfg(windows)]
    #[error("cannot run {0}: {1}")]
    Injection(PathBuf, zluda_injector::Error),
    #[cfg(target_os = "linux")]
    #[error("{variable} cannot hold {path}, because of its {separator:?}; move the installation")]
    Separator {
        variable: &'static str,
        path: PathBuf,
        separator: char,
    },
    #[error("cannot write to the dump folder {0:?}: {1}")]
    DumpFolder(PathBuf, io::Error),
    #[error("cannot use {0:?} as the driver: {1}")]
    OtherDriver(PathBuf, io::Error),
    #[error("cannot run {0}: {1}")]
    Start(PathBuf, io::Error),
    #[error("cannot make a temporary file for the sanitizer: {0}")]
    NoJournal(io::Error),
    #[error("the sanitizer's findings are lost, perhaps to a full disk: {0}")]
    LostJournal(zluda_findings::journal::Error),
    #[error("cannot write the findings to {0}: {1}")]
    JsonOutput(PathBuf, io::Error),
}

impl Error {
    /// The codes of `env` and the shells, which programs seldom use themselves.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::Start(_, error) if error.kind() == io::ErrorKind::NotFound => 127,
            Self::Start(..) => 126,
            #[cfg(windows)]
            Self::Injection(_, zluda_injector::Error::Is32Bit) => 126,
            _ => 125,
        })
    }
}
