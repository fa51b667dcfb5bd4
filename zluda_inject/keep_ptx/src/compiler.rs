//! NVIDIA's compiler libraries, of any CUDA version, and their options.

use std::ffi::CStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Both compilers take this, and then put the PTX in a section of the cubin.
pub const KEEP_PTX: &CStr = c"-lineinfo";

#[derive(Clone, Copy)]
pub enum Compiler {
    Nvrtc,
    NvJitLink,
}

impl Compiler {
    /// Goes by the start of the name, since a wheel may have put a hash after that.
    pub fn of_file(path: &Path) -> Option<Self> {
        let name = path.file_name()?.as_bytes();
        let known = [("libnvrtc", Self::Nvrtc), ("libnvJitLink", Self::NvJitLink)];
        let found = known.iter().find(|it| name.starts_with(it.0.as_bytes()));
        found.map(|&(_, compiler)| compiler)
    }

    /// Whether this function takes a handle, a count and that many options.
    pub fn takes_options(self, function: &[u8]) -> bool {
        match self {
            Self::Nvrtc => function == b"nvrtcCompileProgram",
            // The header calls the name that ends in its own version.
            Self::NvJitLink => {
                function == b"nvJitLinkCreate" || function.starts_with(b"__nvJitLinkCreate_")
            }
        }
    }

    /// Whether these options can give a cubin without PTX. Debug information includes the PTX.
    pub fn drops_ptx(self, options: &[&[u8]]) -> bool {
        let has = |names: &[&str]| names.iter().any(|it| options.contains(&it.as_bytes()));
        match self {
            Self::Nvrtc => {
                options.iter().any(|it| names_real_gpu(it))
                    && !has(&["-lineinfo", "--generate-line-info", "-G", "--device-debug"])
            }
            Self::NvJitLink => !has(&["-lineinfo", "-g", "-ptx"]),
        }
    }
}

/// For a virtual one (`compute_80`), which is the default, NVRTC makes no cubin.
fn names_real_gpu(option: &[u8]) -> bool {
    let names = ["-arch", "--gpu-architecture"].iter();
    let mut values = names.filter_map(|name| option.strip_prefix(name.as_bytes()));
    // The value may also be the next option.
    let value = values.next().unwrap_or(option);
    let value = value.strip_prefix(b"=").unwrap_or(value);
    value.trim_ascii_start().starts_with(b"sm_")
}
