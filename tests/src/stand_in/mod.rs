//! Libraries that take HIP's place and pass most of its calls on to the software GPU.

pub mod failing;
pub mod idle;

use std::ffi::{OsStr, OsString};
use std::process::Command;

use libloading::os::unix::Library;
use tempfile::TempDir;

use crate::{os, software_gpu};

/// A stand-in that has been built, and lasts until this is dropped.
pub struct StandIn {
    variables: [(&'static str, OsString); 3],
    _folder: TempDir,
}

impl StandIn {
    fn build(source: &str, flags: &[String]) -> Self {
        let folder = tempfile::tempdir().expect("there is room for a folder");
        let library = folder.path().join("stand_in.so");
        let status = Command::new("cc")
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/stand_in"))
            .args([source, "-O2", "-shared", "-fPIC", "-Wl,--no-as-needed"])
            .args(flags)
            .arg(software_gpu::path())
            .arg("-o")
            .arg(&library)
            .status();
        assert!(status.expect("cc starts").success(), "cc failed");
        os::install_as_hip(&library, 7, folder.path());
        Self {
            variables: [
                (os::HIP_ROOT, folder.path().into()),
                ("LD_PRELOAD", library.into()),
                ("ZLUDA_DEVICE", "hip".into()),
            ],
            _folder: folder,
        }
    }

    /// Those under which a new process uses it.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &dyn AsRef<OsStr>)> {
        self.variables.iter().map(|(name, it)| (*name, it as _))
    }
}

/// One of a stand-in's own functions, or `None` in a process that does not have it.
///
/// # Safety
///
/// `F` must be the function's type.
unsafe fn function<F: Copy>(name: &str) -> Option<F> {
    // SAFETY: The caller vouches for the type, and a preloaded library is never unloaded.
    unsafe { Library::this().get(name) }.ok().map(|it| *it)
}
