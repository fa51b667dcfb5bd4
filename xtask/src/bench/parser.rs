//! The parser's speed on what nvcc makes of Thrust and CUB.

use anyhow::Result;

use super::cargo_bench;
use crate::install::nvidia::CUDA_13;
use crate::process::{Run, announce};
use crate::{rebuild, workspace};

/// Line tables and debug sections have many more tokens to the byte than instructions do.
const VARIANTS: [(&str, &[&str]); 3] = [
    ("thrust.ptx", &[]),
    ("thrust-lineinfo.ptx", &["-lineinfo"]),
    ("thrust-debug.ptx", &["-G"]),
];

pub fn run() -> Result<()> {
    let toolkit = CUDA_13.install()?;
    let source = workspace::root().join("tests/corpus/thrust.cu");
    let folder = workspace::output_folder("bench")?;
    let mut bench = cargo_bench("parser");
    bench.arg("--");

    announce("Compiling tests/corpus/thrust.cu to PTX");
    for (name, flags) in VARIANTS {
        let ptx = folder.join(name);
        let mut nvcc = toolkit.nvcc();
        nvcc.args(["-arch=compute_80", "-ptx"])
            .args(flags)
            .arg(&source);
        rebuild::make(&ptx, &[&source, &toolkit.tool("nvcc")], &mut nvcc)?;
        bench.arg(ptx);
    }
    announce("Parser");
    bench.run()
}
