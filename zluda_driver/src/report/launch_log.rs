//! The file that `ZLUDA_LAUNCH_LOG` names, which gets a line for each kernel that is launched.

use std::env;
use std::ffi::CStr;
use std::fs::File;
use std::io::Write;

const HEADER: &str = "# zluda launch log, version 1\n";

pub struct LaunchLog(File);

impl LaunchLog {
    pub fn from_environment() -> Option<Self> {
        let path = env::var_os("ZLUDA_LAUNCH_LOG").filter(|path| !path.is_empty())?;
        let file = File::options().create(true).append(true).open(&path);
        let file = file.inspect_err(|error| log::warn!("cannot open {}: {error}", path.display()));
        let log = Self(file.ok()?);
        log.write(HEADER.as_bytes());
        Some(log)
    }

    pub fn add(&self, kernel: &CStr) {
        self.write(&[kernel.to_bytes(), b"\n"].concat());
    }

    /// One unbuffered write keeps the lines of processes apart, and outlives a crash.
    fn write(&self, line: &[u8]) {
        if let Err(error) = zluda_files::without_size_signal(|| (&self.0).write_all(line)) {
            log::warn!("cannot write to the launch log: {error}");
        }
    }
}
