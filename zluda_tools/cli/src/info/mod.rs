//! `zluda info`: what this build supports, and what its driver finds on this machine.

mod driver;
mod installation;

use std::io::Write;

use anyhow::Result;
use llvm_zluda::{LLVM_VERSION, Target};

pub use driver::Driver;
pub use installation::find_driver;

pub fn run(out: &mut impl Write) -> Result<()> {
    let mut row = |label: &str, value: &str| writeln!(out, "{label:<10}{value}");

    // These come first, so that they are shown even if the driver fails.
    let targets: Vec<_> = Target::all().map(|target| target.name).collect();
    row("Version", env!("CARGO_PKG_VERSION"))?;
    row("LLVM", LLVM_VERSION)?;
    row("Targets", &targets.join(", "))?;

    let path = find_driver()?;
    row("Driver", &path.display().to_string())?;
    let driver = Driver::load(&path)?;
    let version = driver.version()?;
    row(
        "CUDA",
        &format!("{}.{}", version / 1000, version % 1000 / 10),
    )?;

    for (ordinal, device) in driver.devices()?.iter().enumerate() {
        let (major, minor) = device.compute_capability;
        let description = format!(
            "{}, {} MiB, {} multiprocessors, compute capability {major}.{minor}",
            device.name,
            device.memory_bytes >> 20,
            device.multiprocessors,
        );
        row(&format!("Device {ordinal}"), &description)?;
    }
    Ok(())
}
