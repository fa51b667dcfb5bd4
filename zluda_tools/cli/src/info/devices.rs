//! The devices that a CUDA program would see, or why it would see none.

use std::{env, path::Path};

use anyhow::Result;
use zluda_discovery::DeviceChoice;

use super::{driver::Driver, installation::REINSTALL, report::Report};

/// Gives whether there is any.
pub fn examine(path: &Path, report: &mut Report) -> Result<bool> {
    let loaded = Driver::load(path).and_then(|driver| Ok((driver.version()?, driver)));
    let (version, driver) = match loaded {
        Ok(loaded) => loaded,
        Err(error) => {
            report.problem(format_args!("{error:#}"), REINSTALL);
            return Ok(false);
        }
    };
    report.row(
        "CUDA",
        format!("{}.{}", version / 1000, version % 1000 / 10),
    )?;
    let devices = driver.devices().unwrap_or_else(|error| {
        let reason = driver.last_error().unwrap_or(error.to_string());
        report.problem(
            format_args!("the driver does not start: {reason}"),
            remedy(),
        );
        Vec::new()
    });
    for (ordinal, device) in devices.iter().enumerate() {
        let (major, minor) = device.compute_capability;
        let description = format!(
            "{}, {} MiB, {} multiprocessors, compute capability {major}.{minor}",
            device.name,
            device.memory_bytes >> 20,
            device.multiprocessors,
        );
        report.row(&format!("Device {ordinal}"), description)?;
    }
    Ok(!devices.is_empty())
}

fn remedy() -> &'static str {
    let is_set = |name| env::var_os(name).is_some();
    match DeviceChoice::from_environment() {
        Err(_) => "correct or unset ZLUDA_DEVICE",
        Ok(_) if is_set("CUDA_VISIBLE_DEVICES") => {
            "unset CUDA_VISIBLE_DEVICES, and run this again to see the devices' numbers"
        }
        Ok(DeviceChoice::Hip) => {
            "solve the problems above, or unset ZLUDA_DEVICE to allow the software GPU"
        }
        Ok(_) => "solve the problems above, and unset the variables that you do not need",
    }
}
