//! The order of the devices, and `CUDA_VISIBLE_DEVICES`, which chooses among them.
//!
//! HIP obeys that variable too, but does not know CUDA's UUIDs, counts the GPUs that we leave out,
//! and reads it only once. So it is shown all devices, and the choice is made here.

use std::env;

use crate::{DiscoveryError, Gpu};

const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";

/// Runs `start`, during which HIP finds the variable to name every device.
pub(crate) fn showing_all<T>(start: impl FnOnce() -> T) -> T {
    let Some(list) = users_list() else {
        return start();
    };
    // HIP stops at the first index that it lacks. The user's list stays behind that, for the
    // driver or NVML that starts on another thread meanwhile.
    // SAFETY: The variable exists, so the C library swaps one pointer and frees nothing. Another
    // thread that reads the environment meanwhile sees one value or the other.
    unsafe { env::set_var(VARIABLE, all_indices() + &list) };
    let started = start();
    // SAFETY: As above.
    unsafe { env::set_var(VARIABLE, list) };
    started
}

fn all_indices() -> String {
    (0..=64).map(|index| format!("{index},")).collect()
}

fn users_list() -> Option<String> {
    let list = env::var_os(VARIABLE)?;
    let list = list.to_string_lossy();
    Some(list.strip_prefix(&all_indices()).unwrap_or(&list).into())
}

/// Those of `gpus` that the variable names, of which there is at least one.
pub fn visible(mut gpus: Vec<Gpu>) -> Result<Vec<Gpu>, DiscoveryError> {
    put_in_order(&mut gpus);
    let Some(list) = users_list() else {
        return Ok(gpus);
    };
    let uuids: Vec<_> = gpus.iter().map(|gpu| gpu.properties.uuid_text()).collect();
    let mut gpus: Vec<_> = gpus.into_iter().map(Some).collect();
    // The list ends at the first entry that names no device, or repeats one.
    let chosen: Vec<_> = list
        .split(',')
        .map_while(|entry| gpus.get_mut(position(entry.trim(), &uuids)?)?.take())
        .collect();
    if chosen.is_empty() {
        return Err(DiscoveryError::NoneVisible);
    }
    Ok(chosen)
}

/// CUDA puts the fastest device first, unless `CUDA_DEVICE_ORDER` asks for the order of the bus.
fn put_in_order(gpus: &mut [Gpu]) {
    if env::var_os("CUDA_DEVICE_ORDER").is_some_and(|order| order == "PCI_BUS_ID") {
        gpus.sort_by_key(|gpu| gpu.properties.pci_address());
    } else {
        gpus.sort_by_key(Gpu::is_integrated);
    }
}

/// An entry is an index, or enough of a UUID to tell it from the others.
fn position(entry: &str, uuids: &[String]) -> Option<usize> {
    let Some(digits) = entry.strip_prefix("GPU-") else {
        return entry.parse().ok();
    };
    let prefix = format!("GPU-{}", digits.to_ascii_lowercase());
    let mut matches = (0..uuids.len()).filter(|&index| uuids[index].starts_with(&prefix));
    matches
        .next()
        .filter(|_| !digits.is_empty() && matches.next().is_none())
}
