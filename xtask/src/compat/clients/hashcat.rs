//! The system's hashcat, which compiles its kernels with NVRTC and links them with `cuLink*`.

use std::env;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Suite;
use crate::install::{nvidia, system};
use crate::{os, workspace};

const NAME: &str = "hashcat";

pub fn suite() -> Result<Suite> {
    system::packages(&["hashcat"])?;
    ensure!(system::exists("hashcat"), "install hashcat 6.2.6");

    let nvrtc = nvidia::nvrtc()?;
    // hashcat looks for NVRTC under an unversioned name, which the wheel lacks.
    let aliases = workspace::clean_output_folder(Suite::output(NAME)?.join("lib"))?;
    os::symlink(nvrtc.join("libnvrtc.so.13"), aliases.join("libnvrtc.so"))?;

    let home = workspace::output_folder(Suite::output(NAME)?.join("home"))?;
    let mut variables = vec![("LD_LIBRARY_PATH", env::join_paths([aliases, nvrtc])?)];
    variables
        .extend(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"].map(|it| (it, home.clone().into())));
    Ok(Suite {
        variables,
        time_limit: Duration::from_secs(900),
        quick_tests: 3,
        ..Suite::new(NAME, Vec::new())
    })
}
