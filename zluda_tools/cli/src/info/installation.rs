//! Where the driver library is, relative to this program.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};

use super::report::Report;

pub const REINSTALL: &str =
    "keep all of an installation's files together; `cargo xtask dist` builds a whole one";
pub const DRIVER: &str = DRIVER_NAMES[0];

/// The installed name, then the one that cargo gives.
#[cfg(target_os = "linux")]
const DRIVER_NAMES: [&str; 2] = ["libcuda.so.1", "libcuda.so"];
#[cfg(windows)]
const DRIVER_NAMES: [&str; 2] = ["nvcuda.dll", "cuda.dll"];

/// Gives the driver's path.
pub fn examine(report: &mut Report) -> Result<Option<PathBuf>> {
    let driver = find_driver().inspect_err(|error| report.problem(error, REINSTALL));
    let Ok(driver) = driver else {
        report.row("Driver", "none")?;
        return Ok(None);
    };
    report.row("Driver", driver.display())?;
    // The driver may be a link into another folder.
    let name = libloading::library_filename("zluda_sim");
    let places = [driver.canonicalize()?, driver.clone()].map(|it| it.with_file_name(&name));
    if !places.iter().any(|place| place.is_file()) {
        let missing = places[1].display();
        report.problem(
            format_args!("the software GPU, {missing}, is missing"),
            REINSTALL,
        );
    }
    Ok(Some(driver))
}

/// The search path is no help here: it may well lead to NVIDIA's library.
pub fn find_driver() -> Result<PathBuf> {
    let mut beside = env::current_exe().context("cannot find this program's own path")?;
    beside.pop();
    let installed = beside.with_file_name("lib");
    // In a prefix that others share, `lib` itself may hold NVIDIA's.
    [&beside, &installed.join("zluda"), &installed]
        .into_iter()
        .flat_map(|folder| DRIVER_NAMES.map(|name| folder.join(name)))
        .find(|path| path.is_file())
        .with_context(|| {
            format!(
                "{DRIVER} is in neither {} nor {}",
                beside.display(),
                installed.display()
            )
        })
}
