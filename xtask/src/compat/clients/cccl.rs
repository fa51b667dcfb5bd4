//! Our programs for Thrust, CUB and cuRAND, built by nvcc.

use std::time::Duration;

use anyhow::Result;

use super::Suite;
use crate::install::clients::CURAND;
use crate::install::nvidia::{CUDA_13, Runtime};
use crate::process::announce;
use crate::{rebuild, workspace};

pub fn suite() -> Result<Suite> {
    let toolkit = CUDA_13.install()?;
    let curand = CURAND.install()?.join("nvidia/cu13");
    let cases = Suite::sources("cccl").join("cases.h");
    let check = workspace::root().join("tests/nvcc/check.h");
    announce("Building the programs that have changed");
    for source in workspace::files("tests/clients/cccl", "cu")? {
        let program = Suite::output("cccl")?.join(source.file_stem().unwrap_or_default());
        let mut nvcc = toolkit.linker(Runtime::Static);
        nvcc.arg("-arch=compute_80").arg(&source);
        nvcc.arg("-I").arg(curand.join("include"));
        nvcc.arg("-L").arg(curand.join("lib"));
        nvcc.args(["-Xlinker", "--as-needed", "-l:libcurand.so.10"]);
        let inputs = [&*source, &cases, &check, &toolkit.tool("nvcc")];
        rebuild::make(&program, &inputs, &mut nvcc)?;
    }
    Ok(Suite {
        variables: vec![("LD_LIBRARY_PATH", curand.join("lib").into())],
        // Seeding MT19937 takes minutes on the software GPU.
        time_limit: Duration::from_secs(1800),
        ..Suite::new("cccl", Vec::new())
    })
}
