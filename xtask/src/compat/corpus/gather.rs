//! The sources of real PTX, and how each one's modules get into `target/compat/corpus/SOURCE`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::compat::progress;
use crate::install::clients::{CURAND, LLAMA_CPP, NUMBA, TRITON, WARP};
use crate::install::nvidia::CUDA_13;
use crate::install::pinned::{self, Pinned};
use crate::process::announce;
use crate::{rebuild, workspace};

pub struct Source {
    pub name: &'static str,
    origin: Origin,
}

enum Origin {
    /// Files of `tests/corpus`, and the flags that nvcc gets.
    Nvcc(&'static [&'static str], &'static [&'static str]),
    /// A package, and the library in it that holds PTX.
    Library(&'static Pinned, &'static str),
    /// A package that compiles Python, and the script of `tests/corpus` that drives it.
    Python(&'static Pinned, &'static str),
}

pub const SOURCES: &[Source] = &[
    Source {
        name: "thrust-cub",
        origin: Origin::Nvcc(&["thrust.cu", "cub.cu"], &[]),
    },
    Source {
        name: "nvcc",
        origin: Origin::Nvcc(&["toolkit.cu"], &[]),
    },
    Source {
        name: "nvcc-debug",
        origin: Origin::Nvcc(&["toolkit.cu", "thrust.cu"], &["-G"]),
    },
    Source {
        name: "nvcc-fast-math",
        origin: Origin::Nvcc(&["toolkit.cu"], &["--use_fast_math"]),
    },
    Source {
        name: "curand",
        origin: Origin::Library(&CURAND, "nvidia/cu13/lib/libcurand.so.10"),
    },
    Source {
        name: "llama.cpp",
        origin: Origin::Library(&LLAMA_CPP, "lib/libggml-cuda.so"),
    },
    Source {
        name: "numba",
        origin: Origin::Python(&NUMBA, "numba_kernels.py"),
    },
    Source {
        name: "triton",
        origin: Origin::Python(&TRITON, "triton_kernels.py"),
    },
    Source {
        name: "warp",
        origin: Origin::Python(&WARP, "warp_kernels.py"),
    },
];

impl Source {
    pub fn named(name: &str) -> Result<&'static Self> {
        let source = SOURCES.iter().find(|source| source.name == name);
        source.with_context(|| format!("the corpus has no source `{name}`"))
    }

    /// Gives the modules' paths, in order. What an earlier run has finished is not made again.
    pub fn gather(&self) -> Result<Vec<PathBuf>> {
        let folder = workspace::output_folder(format!("compat/corpus/{}", self.name))?;
        announce(format!("Gathering PTX in {}", folder.display()));
        match self.origin {
            Origin::Nvcc(files, flags) => self.compile(&folder, files, flags)?,
            Origin::Library(package, library) => {
                let cuobjdump = CUDA_13.install()?.tool("cuobjdump");
                let library = package.install()?.join(library);
                let mut extract = Command::new(&cuobjdump);
                extract.args(["--extract-ptx", "all"]).arg(&library);
                rebuild::fill(&folder, &[&cuobjdump, &library], &mut extract)?;
            }
            Origin::Python(package, script) => {
                let (packages, script) = (package.install()?, own_file(script));
                let cache = workspace::output_folder("compat/corpus-cache")?;
                let mut python = pinned::python(&packages);
                python.arg(&script).env("TRITON_HOME", &cache);
                python.env("WARP_CACHE_PATH", cache.join("warp"));
                rebuild::fill(
                    &folder,
                    &[&packages.join(pinned::STAMP), &script],
                    &mut python,
                )?;
            }
        }
        let modules = workspace::files(&folder, "ptx")?;
        ensure!(!modules.is_empty(), "{} gave no PTX", self.name);
        Ok(modules)
    }

    fn compile(&self, folder: &Path, files: &[&str], flags: &[&str]) -> Result<()> {
        let toolkit = CUDA_13.install()?;
        let compile = |file: &&str| {
            let (source, ptx) = (own_file(file), folder.join(file).with_extension("ptx"));
            let mut nvcc = toolkit.nvcc();
            nvcc.args(["-arch=compute_80", "-ptx"]).args(flags);
            rebuild::make(&ptx, &[&source, &toolkit.tool("nvcc")], nvcc.arg(&source))
        };
        progress::map(&format!("{}: nvcc", self.name), files, compile).map(drop)
    }
}

fn own_file(name: &str) -> PathBuf {
    workspace::root().join("tests/corpus").join(name)
}
