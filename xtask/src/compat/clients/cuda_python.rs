//! Our tests of NVIDIA's Python packages cuda-bindings and cuda-core.

use anyhow::Result;

use super::Suite;
use crate::install::clients::NUMBA;

pub fn suite() -> Result<Suite> {
    // Numba is built on both, and on NVRTC and nvJitLink.
    Ok(Suite::new("cuda_python", vec![NUMBA.install()?]))
}
