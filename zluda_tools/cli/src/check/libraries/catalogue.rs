//! NVIDIA's libraries, and what each means for a program that runs on ZLUDA.

use serde::Serialize;

#[derive(Serialize, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// We have a library of this name.
    Replaced,
    /// Host code that asks only for the driver.
    Host,
    /// Makes kernels while the program runs.
    Compiler,
    /// Brings kernels of its own.
    Kernels,
    /// A part of NVIDIA's driver, or one that drives its hardware.
    Unavailable,
}

/// Each product with the stems of its files. A final `*` stands for any text.
const CATALOGUE: &[(&str, Role, &[&str])] = &[
    ("CUDA driver", Role::Replaced, &["cuda", "nvcuda"]),
    ("NVML", Role::Replaced, &["nvidia-ml", "nvml"]),
    ("CUDA runtime", Role::Host, &["cudart"]),
    ("NVTX", Role::Host, &["nvtoolsext", "nvtx3interop"]),
    ("NVRTC", Role::Compiler, &["nvrtc", "nvrtc-builtins"]),
    ("nvJitLink", Role::Compiler, &["nvjitlink"]),
    ("NVVM", Role::Compiler, &["nvvm"]),
    ("nvFatbin", Role::Compiler, &["nvfatbin"]),
    ("cuBLAS", Role::Kernels, &["cublas", "nvblas"]),
    ("cuBLASLt", Role::Kernels, &["cublaslt"]),
    ("cuDNN", Role::Kernels, &["cudnn*"]),
    ("cuDSS", Role::Kernels, &["cudss"]),
    ("cuFFT", Role::Kernels, &["cufft*"]),
    ("cuRAND", Role::Kernels, &["curand"]),
    ("cuSOLVER", Role::Kernels, &["cusolver*"]),
    ("cuSPARSE", Role::Kernels, &["cusparse"]),
    ("cuSPARSELt", Role::Kernels, &["cusparselt"]),
    ("cuTENSOR", Role::Kernels, &["cutensor*"]),
    ("NCCL", Role::Kernels, &["nccl"]),
    ("NPP", Role::Kernels, &["nppc", "nppi*", "npps"]),
    ("nvCOMP", Role::Kernels, &["nvcomp"]),
    ("nvJPEG", Role::Kernels, &["nvjpeg*"]),
    ("NVSHMEM", Role::Kernels, &["nvshmem_host"]),
    ("TensorRT", Role::Kernels, &["nvinfer*"]),
    ("CUPTI", Role::Unavailable, &["cupti", "nvperf_*"]),
    ("cuFile", Role::Unavailable, &["cufile*"]),
    ("NVAPI", Role::Unavailable, &["nvapi", "nvidia-api"]),
    ("NVDEC", Role::Unavailable, &["nvcuvid"]),
    (
        "NVENC",
        Role::Unavailable,
        &["nvencodeapi", "nvidia-encode"],
    ),
    ("OptiX", Role::Unavailable, &["nvoptix"]),
    (
        "Optical Flow",
        Role::Unavailable,
        &["nvofapi", "nvidia-opticalflow"],
    ),
];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Product {
    pub role: Role,
    pub name: &'static str,
    /// Tells the product's libraries apart.
    pub stem: String,
}

pub fn identify(file_name: &str) -> Option<Product> {
    let stem = stem(&file_name.to_ascii_lowercase())?.to_owned();
    let fits = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(prefix) => stem.starts_with(prefix),
        None => stem == *pattern,
    };
    let &(name, role, _) = CATALOGUE.iter().find(|(.., it)| it.iter().any(fits))?;
    Some(Product { role, name, stem })
}

/// The name without what the system, the version or a wheel's builder adds.
fn stem(file_name: &str) -> Option<&str> {
    if let Some(name) = file_name.strip_suffix(".dll") {
        return Some(name.trim_end_matches(|it: char| it.is_ascii_digit() || "_.".contains(it)));
    }
    let (name, version) = file_name.strip_prefix("lib")?.split_once(".so")?;
    let is_hash = |text: &str| text.len() == 8 && text.chars().all(|it| it.is_ascii_hexdigit());
    (version.is_empty() || version.starts_with('.')).then(|| match name.rsplit_once('-') {
        Some((name, hash)) if is_hash(hash) => name,
        _ => name,
    })
}
