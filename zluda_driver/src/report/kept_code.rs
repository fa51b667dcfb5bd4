//! The folder that `ZLUDA_KEEP_CODE` names, which gets each code object that is loaded.

use std::ffi::CStr;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process};

/// Mangled names outgrow what a file's name can hold.
const NAME_LENGTH: usize = 100;

pub struct KeptCode {
    folder: PathBuf,
    count: AtomicU32,
}

impl KeptCode {
    pub fn from_environment() -> Option<Self> {
        let folder = env::var_os("ZLUDA_KEEP_CODE").filter(|path| !path.is_empty())?;
        Some(Self {
            folder: folder.into(),
            count: AtomicU32::new(0),
        })
    }

    /// The files of one process sort in the order of their loading.
    pub fn add(&self, kernel: &CStr, code_object: &[u8]) {
        let (process, number) = (process::id(), self.count.fetch_add(1, Ordering::Relaxed));
        let kernel = kernel.to_string_lossy();
        let name = format!("{process}-{number:05}-{kernel:.NAME_LENGTH$}.hsaco");
        let path = self.folder.join(name);
        let written =
            fs::create_dir_all(&self.folder).and_then(|()| zluda_files::write(&path, code_object));
        if let Err(error) = written {
            log::warn!("cannot write {}: {error}", path.display());
        }
    }
}
