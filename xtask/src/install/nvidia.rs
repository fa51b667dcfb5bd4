//! NVIDIA's CUDA toolkits. Only `compat` and `bench` use them, and nothing of them is shipped.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::pinned::{Pinned, Registry};

pub const LICENCE_NOTICE: &str = "\
This installs parts of NVIDIA's CUDA toolkit, under NVIDIA's licence:

    https://docs.nvidia.com/cuda/eula/

That licence restricts where the toolkit's runtime and libraries may be used, and forbids
bypassing their authentication. Press Ctrl-C now if you do not accept it.";

pub struct Release {
    pub version: &'static str,
    pinned: Pinned,
    /// Where the toolkit lies in the installed folder, and its libraries in the toolkit.
    home: &'static str,
    lib: &'static str,
    runtime_soname: &'static str,
}

/// PyPI has no nvcc for CUDA 12.
pub const CUDA_12: Release = Release {
    version: "12.9",
    pinned: Pinned {
        name: "cuda-12.9",
        registry: Registry::CondaForge,
        packages: &[
            "cuda-version=12.9",
            "cuda-nvcc-tools=12.9.86",
            "cuda-nvcc-dev_linux-64=12.9.86",
            "cuda-nvvm-impl=12.9.86",
            "cuda-cudart-dev=12.9.79",
            "cuda-cudart-static=12.9.79",
            "cuda-driver-dev=12.9.79",
        ],
        notice: Some(LICENCE_NOTICE),
    },
    home: "",
    lib: "targets/x86_64-linux/lib",
    runtime_soname: "libcudart.so.12",
};

pub const CUDA_13: Release = Release {
    version: "13.4",
    pinned: Pinned {
        name: "cuda-13.4",
        registry: Registry::PyPi,
        packages: &[
            "nvidia-cuda-nvcc==13.4.92",
            "nvidia-cuda-crt==13.4.92",
            "nvidia-cuda-cuobjdump==13.4.92",
            "nvidia-cuda-runtime==13.4.92",
            "nvidia-cuda-cccl==13.3.4.3.1",
            "nvidia-nvvm==13.4.92",
        ],
        notice: Some(LICENCE_NOTICE),
    },
    home: "nvidia/cu13",
    lib: "lib",
    runtime_soname: "libcudart.so.13",
};

const NVRTC: Pinned = Pinned {
    name: "nvrtc-13.4",
    registry: Registry::PyPi,
    packages: &["nvidia-cuda-nvrtc==13.4.92"],
    notice: Some(LICENCE_NOTICE),
};

/// Installs NVRTC, and gives the folder of its libraries.
pub fn nvrtc() -> Result<PathBuf> {
    Ok(NVRTC.install()?.join("nvidia/cu13/lib"))
}

impl Release {
    pub fn install(&'static self) -> Result<Toolkit> {
        Ok(Toolkit {
            release: self,
            home: self.pinned.install()?.join(self.home),
        })
    }
}

/// How a program is linked with the CUDA runtime.
#[derive(Clone, Copy)]
pub enum Runtime {
    Static,
    Shared,
}

impl Runtime {
    pub fn name(self) -> &'static str {
        match self {
            Self::Static => "static",
            Self::Shared => "shared",
        }
    }
}

/// An installed [`Release`].
pub struct Toolkit {
    pub release: &'static Release,
    home: PathBuf,
}

impl Toolkit {
    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    pub fn nvcc(&self) -> Command {
        let mut nvcc = Command::new(self.tool("nvcc"));
        nvcc.args(["-std=c++17", "-O2", "-Wno-deprecated-gpu-targets"]);
        nvcc
    }

    /// An nvcc command that links a program.
    pub fn linker(&self, runtime: Runtime) -> Command {
        let lib = self.home.join(self.release.lib);
        let mut nvcc = self.nvcc();
        nvcc.arg("-L").arg(&lib);
        if let Runtime::Shared = runtime {
            // `-cudart shared` wants an unversioned name, which the wheel lacks.
            nvcc.args([
                "-cudart",
                "none",
                &format!("-l:{}", self.release.runtime_soname),
            ]);
            nvcc.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(lib);
        }
        nvcc
    }
}
