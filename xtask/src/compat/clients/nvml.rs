//! Our tests of pynvml and gpustat.

use anyhow::Result;

use super::Suite;
use crate::install::pinned::{Pinned, Registry};

const MONITORS: Pinned = Pinned {
    name: "nvml",
    registry: Registry::PyPi,
    packages: &[
        "nvidia-ml-py==13.620.70",
        "gpustat==1.1.1",
        // It is pure Python, but has no wheel.
        "--no-binary=gpustat",
        "blessed==1.53.0",
        "jinxed==2.1.1",
        "psutil==7.2.2",
        "wcwidth==0.9.6",
    ],
    notice: None,
};

pub fn suite() -> Result<Suite> {
    Ok(Suite {
        launches_kernels: false,
        ..Suite::new("nvml", vec![MONITORS.install()?])
    })
}
