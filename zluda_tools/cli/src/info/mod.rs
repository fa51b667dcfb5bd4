//! `zluda info`: what this build supports, what it finds on this machine, and what stands in its way.

mod cache;
mod devices;
mod driver;
mod hip;
mod installation;
mod os;
mod report;
mod shadows;

use std::{env, io::Write, path::PathBuf, process::ExitCode};

use anyhow::Result;
use llvm_zluda::{LLVM_VERSION, Target};
use zluda_discovery::DeviceChoice;

pub use driver::Driver;
pub use installation::find_driver;
use report::Report;

/// The starts of the names of the variables that we, HIP or ROCm obey.
const VARIABLES: [&str; 9] = [
    "CUDA_CACHE_",
    "CUDA_LAUNCH_BLOCKING",
    "CUDA_MODULE_LOADING",
    "CUDA_VISIBLE_DEVICES",
    "HIP_",
    "HSA_",
    "ROCM_PATH",
    "ROCR_",
    "ZLUDA_",
];

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Also look for another driver where this program would
    program: Option<PathBuf>,
}

/// Succeeds if a CUDA program would find a device.
pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode> {
    let program = arguments
        .program
        .as_deref()
        .map(shadows::Program::read)
        .transpose()?;
    let mut report = Report::new(out);
    let targets: Vec<_> = Target::all().map(|target| target.name).collect();
    report.row("Version", env!("CARGO_PKG_VERSION"))?;
    report.row("LLVM", LLVM_VERSION)?;
    report.row("Targets", targets.join(", "))?;
    show_variables(&mut report)?;

    let driver = installation::examine(&mut report)?;
    shadows::examine(driver.as_deref(), program.as_ref(), &mut report)?;
    cache::examine(&mut report)?;
    // HIP comes after all that needs none, in case it takes the process down.
    if let Ok(DeviceChoice::Sim) = DeviceChoice::from_environment() {
        report.row("HIP", "not looked for, as ZLUDA_DEVICE is sim")?;
    } else {
        os::examine_kernel(&mut report)?;
        hip::examine(&mut report)?;
    }
    let has_device = match driver {
        Some(driver) => devices::examine(&driver, &mut report)?,
        None => false,
    };
    report.finish()?;
    Ok(ExitCode::from(u8::from(!has_device)))
}

fn show_variables(report: &mut Report) -> Result<()> {
    let all = env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let mut ours =
        Vec::from_iter(all.filter(|it| VARIABLES.iter().any(|start| it.starts_with(start))));
    ours.sort();
    report.rows("Variables", ours)
}
