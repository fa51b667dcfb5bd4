//! What can be checked of AMD's own software without a GPU: its library has our functions, its
//! headers agree with our bindings, and its comgr reads our code objects.

mod assertions;
mod bindings;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use hip_sys::{Hip, hipError_t};

use super::{Options, Report};
use crate::dist::Dist;
use crate::install::pinned::{Pinned, Registry};
use crate::install::system::llvm_tool;
use crate::process::Run;
use crate::workspace;
use bindings::words;

const HIP_6: Pinned = Pinned {
    name: "hip-6.3",
    registry: Registry::CondaForge,
    packages: &["hip-runtime-amd=6.3.3", "rocm-comgr=6.3.3"],
    notice: None,
};

/// conda-forge's package has no headers, but Triton's wheels do.
const HEADERS: [Pinned; 2] = [
    triton("hip-6.2-headers", &["triton==3.4.0"]),
    NEWEST_HEADERS,
];
pub const NEWEST_HEADERS: Pinned = triton("hip-7.1-headers", &["triton==3.9.0"]);

const fn triton(name: &'static str, packages: &'static [&'static str]) -> Pinned {
    Pinned {
        name,
        registry: Registry::PyPi,
        packages,
        notice: None,
    }
}

/// In `tests/ptx`. Between them they have LDS, scratch, calls and variables.
const MODULES: [&str; 6] = [
    "basics/saxpy",
    "basics/params",
    "control/calls",
    "memory/local",
    "memory/shared",
    "memory/variables",
];

pub(super) fn run(options: &Options, report: &mut Report) -> Result<()> {
    let hip_6 = HIP_6.install()?;
    let folder = workspace::output_folder("compat/hip")?;
    report.case("hip 6.3 library", || check_library(&hip_6));

    let assertions = folder.join("bindings.c");
    fs::write(&assertions, assertions::in_c()?)?;
    for headers in &HEADERS {
        let include = headers.install()?.join("triton/backends/amd/include");
        report.case(&headers.name.replace('-', " "), || {
            let mut clang = Command::new(llvm_tool("clang")?);
            clang.args(["-std=gnu23", "-fsyntax-only", "-D__HIP_PLATFORM_AMD__"]);
            clang
                .arg("-I")
                .arg(include)
                .arg(&assertions)
                .read()
                .map(drop)
        });
    }

    let reader = folder.join("comgr");
    let lib = hip_6.join("lib");
    let mut clang = Command::new(llvm_tool("clang")?);
    clang.arg(workspace::root().join("tests/hip/comgr.c"));
    clang
        .arg("-I")
        .arg(hip_6.join("include"))
        .arg(lib.join("libamd_comgr.so"));
    clang
        .arg("-rpath")
        .arg(&lib)
        .arg("-o")
        .arg(&reader)
        .read()?;
    let zluda = Dist::build(options.profile)?.zluda();
    for module in MODULES {
        report.case(&format!("hip comgr {module}"), || {
            check_code_object(&zluda, &reader, module)
        });
    }
    Ok(())
}

fn check_library(hip_6: &Path) -> Result<()> {
    // SAFETY: It is AMD's library, and the cases on its headers check these bindings.
    let (code, version) = unsafe {
        let hip = Hip::new(hip_6.join("lib/libamdhip64.so.6"))?;
        let mut version = 0;
        (hip.hipRuntimeGetVersion(&mut version), version)
    };
    ensure!(
        code == hipError_t::hipSuccess && version / 100_000 == 603,
        "hipRuntimeGetVersion gives {code:?} and {version}"
    );
    Ok(())
}

fn check_code_object(zluda: &Path, reader: &Path, module: &str) -> Result<()> {
    let source = workspace::root().join(format!("tests/ptx/{module}.ptx"));
    let object = reader.with_file_name(format!("{}.hsaco", module.replace('/', "-")));
    let mut compile = Command::new(zluda);
    compile.args(["compile", "--target", "gfx1100", "-o"]);
    compile.args([&object, &source]).read()?;

    let text = fs::read_to_string(source)?;
    let kernels = text
        .split(".entry ")
        .skip(1)
        .filter_map(|rest| words(rest).next());
    let expected = BTreeSet::from_iter(kernels.chain(["amdgcn-amd-amdhsa--gfx1100"]));
    let printed = Command::new(reader).stdin(File::open(object)?).read()?;
    let found = BTreeSet::from_iter(printed.lines());
    ensure!(found == expected, "comgr finds {found:?}, not {expected:?}");
    Ok(())
}
