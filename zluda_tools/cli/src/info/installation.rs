//! Where the driver library is, relative to this program.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};

/// The installed name, then the one that cargo gives.
#[cfg(target_os = "linux")]
const DRIVER_NAMES: [&str; 2] = ["libcuda.so.1", "libcuda.so"];
#[cfg(windows)]
const DRIVER_NAMES: [&str; 2] = ["nvcuda.dll", "cuda.dll"];

/// The search path is no help here: it may well lead to NVIDIA's library.
pub fn find_driver() -> Result<PathBuf> {
    let mut beside = env::current_exe().context("cannot find this program's own path")?;
    beside.pop();
    let installed = beside.with_file_name("lib");
    [&beside, &installed]
        .into_iter()
        .flat_map(|folder| DRIVER_NAMES.map(|name| folder.join(name)))
        .find(|path| path.is_file())
        .with_context(|| {
            format!(
                "{} is in neither {} nor {}; `cargo xtask dist` builds a whole installation",
                DRIVER_NAMES[0],
                beside.display(),
                installed.display()
            )
        })
}
