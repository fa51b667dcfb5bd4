//! conda-forge's CUDA build of llama.cpp, with a small model from the Hugging Face hub.

use std::env;
use std::time::Duration;

use anyhow::Result;

use super::Suite;
use crate::install::clients::LLAMA_CPP;
use crate::install::nvidia::LICENCE_NOTICE;
use crate::install::pinned::{Pinned, Registry};

/// What the package's libraries are linked with.
const LIBRARIES: Pinned = Pinned {
    name: "llama.cpp-libraries",
    registry: Registry::CondaForge,
    packages: &[
        "cuda-version=12.9",
        "cuda-cudart=12.9.79",
        "libcublas=12.9.1.4",
        "libstdcxx=16.2.0",
        "libgomp=16.2.0",
    ],
    notice: Some(LICENCE_NOTICE),
};

/// For getting the model and converting it.
const MODEL_TOOLS: Pinned = Pinned {
    name: "llama.cpp-model-tools",
    registry: Registry::PyPi,
    packages: &[
        "gguf==0.19.0",
        "safetensors==0.8.0",
        "numpy==2.4.6",
        "huggingface-hub==2.8.0",
        "anyio==4.16.0",
        "click==8.5.1",
        "filelock==4.7.0",
        "fsspec==2026.9.0",
        "h11==0.16.0",
        "hf-xet==1.8.2",
        "httpcore2==2.18.2",
        "httpx2==2.18.2",
        "idna==3.22",
        "packaging==26.4",
        "pyyaml==6.0.5",
        "tqdm==4.70.2",
        "truststore==0.10.5",
        "typing-extensions==4.16.0",
    ],
    notice: None,
};

pub fn suite() -> Result<Suite> {
    let llama = LLAMA_CPP.install()?;
    let libraries = [llama.join("lib"), LIBRARIES.install()?.join("lib")];
    Ok(Suite {
        variables: vec![
            ("LD_LIBRARY_PATH", env::join_paths(libraries)?),
            ("LLAMA_CPP", llama.into()),
            // It would start a debugger when it aborts.
            ("GGML_NO_BACKTRACE", "1".into()),
        ],
        time_limit: Duration::from_secs(900),
        quick_tests: 10,
        // Some single operations are known to fail. Any other failure fails the suite anyway.
        target: 88,
        ..Suite::new("llama_cpp", vec![MODEL_TOOLS.install()?])
    })
}
