//! CuPy, with our own cases against NumPy.

use anyhow::Result;

use super::Suite;
use crate::install::nvidia::LICENCE_NOTICE;
use crate::install::pinned::{Pinned, Registry};

const CUPY: Pinned = Pinned {
    name: "cupy",
    registry: Registry::PyPi,
    packages: &[
        "cupy-cuda13x==14.2.0",
        "numpy==2.4.6",
        "cuda-pathfinder==1.10.2",
        "nvidia-cublas==13.8.0.4",
        "nvidia-cuda-cccl==13.3.4.3.1",
        "nvidia-cuda-crt==13.4.92",
        "nvidia-cuda-nvrtc==13.4.92",
        "nvidia-cuda-runtime==13.4.92",
        "nvidia-curand==10.4.4.72",
    ],
    notice: Some(LICENCE_NOTICE),
};

pub fn suite() -> Result<Suite> {
    let cache = Suite::output("cupy")?.join("cache");
    Ok(Suite {
        variables: vec![("CUPY_CACHE_DIR", cache.into())],
        quick_tests: 40,
        ..Suite::new("cupy", vec![CUPY.install()?, Suite::sources("numerics")])
    })
}
