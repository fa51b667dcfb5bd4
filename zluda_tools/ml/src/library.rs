//! The state of the library: how often it is initialised, and the devices.

use std::io::Write;
use std::sync::Once;

use nvml_sys::*;
use parking_lot::Mutex;
use zluda_discovery::{DeviceChoice, discover, variable};

use crate::Result;
use crate::device::Device;

struct State {
    /// Initialisations less shutdowns, or none before the first.
    users: Option<u64>,
    /// Once found they stay, as HIP does, and so a handle always means the same device.
    devices: &'static [Device],
}

static STATE: Mutex<State> = Mutex::new(State {
    users: None,
    devices: &[],
});

pub fn initialise(needs_devices: bool) -> Result {
    let mut state = STATE.lock();
    if state.devices.is_empty() {
        match find_devices() {
            Ok(devices) => state.devices = devices.leak(),
            Err(reason) if needs_devices => {
                report_once(&*reason);
                return Err(NVML_ERROR_DRIVER_NOT_LOADED);
            }
            Err(_) => {}
        }
    }
    *state.users.get_or_insert(0) += 1;
    Ok(())
}

/// As `nvml.h` says, one shutdown too many is no error.
pub fn shut_down() -> Result {
    let mut state = STATE.lock();
    let users = state.users.as_mut().ok_or(NVML_ERROR_UNINITIALIZED)?;
    *users = users.saturating_sub(1);
    Ok(())
}

pub fn devices() -> Result<&'static [Device]> {
    let state = STATE.lock();
    match state.users {
        Some(1..) => Ok(state.devices),
        _ => Err(NVML_ERROR_UNINITIALIZED),
    }
}

fn find_devices() -> std::result::Result<Vec<Device>, Box<dyn std::error::Error>> {
    Ok(Device::all(discover(DeviceChoice::from_environment()?)?))
}

fn report_once(reason: &dyn std::error::Error) {
    static REPORTED: Once = Once::new();
    if variable("ZLUDA_LOG") != "off" {
        let line = format!("zluda: NVML cannot start: {reason}\n");
        // A closed stderr is not our concern.
        REPORTED.call_once(|| drop(std::io::stderr().write_all(line.as_bytes())));
    }
}
