//! Outside software that uses CUDA, at the versions that we are held against.

use super::nvidia::LICENCE_NOTICE;
use super::pinned::{Pinned, Registry};

pub const CURAND: Pinned = Pinned {
    name: "curand",
    registry: Registry::PyPi,
    packages: &["nvidia-curand==10.4.4.72"],
    notice: Some(LICENCE_NOTICE),
};

pub const LLAMA_CPP: Pinned = Pinned {
    name: "llama.cpp",
    registry: Registry::CondaForgeAlone,
    packages: &["llama.cpp=7880=cuda129_heccb243_0"],
    notice: Some(LICENCE_NOTICE),
};

pub const NUMBA: Pinned = Pinned {
    name: "numba",
    registry: Registry::PyPi,
    packages: &[
        "numba-cuda==0.30.4",
        "numba==0.68.1",
        "llvmlite==0.50.0",
        "numpy==2.4.6",
        "packaging==26.4",
        "cuda-bindings==13.5.1",
        "cuda-core==1.3.1",
        "cuda-pathfinder==1.10.2",
        "nvidia-cuda-cccl==13.3.4.3.1",
        "nvidia-cuda-nvrtc==13.4.92",
        "nvidia-cuda-runtime==13.4.92",
        "nvidia-nvjitlink==13.4.92",
        "nvidia-nvvm==13.4.92",
        // Some of its tests skip without these, and it looks for headers only beside its own.
        "cupy-cuda13x==14.2.0",
        "nvidia-cublas==13.8.0.4",
        "nvidia-cuda-crt==13.4.92",
        "nvidia-curand==10.4.4.72",
    ],
    notice: Some(LICENCE_NOTICE),
};

/// The reference for clients that do not need it themselves.
pub const NUMPY: Pinned = Pinned {
    name: "numpy",
    registry: Registry::PyPi,
    packages: &["numpy==2.4.6"],
    notice: None,
};

pub const TRITON: Pinned = Pinned {
    name: "triton",
    registry: Registry::PyPi,
    packages: &["triton==3.9.0"],
    notice: Some(LICENCE_NOTICE),
};

pub const WARP: Pinned = Pinned {
    name: "warp",
    registry: Registry::PyPi,
    packages: &["warp-lang==1.20.1", "numpy==2.4.6"],
    notice: Some(LICENCE_NOTICE),
};
