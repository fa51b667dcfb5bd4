//! `CUDA_VISIBLE_DEVICES`, which chooses and orders the devices.
//!
//! HIP obeys the same variable, but does not know CUDA's UUIDs, and counts the GPUs that we leave
//! out. So it is shown all devices, and the choice is made here.

use std::env;

use super::Gpu;

const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";

/// The GPUs that `discover` finds and the variable names.
pub(super) fn visible<E>(discover: impl FnOnce() -> Result<Vec<Gpu>, E>) -> Result<Vec<Gpu>, E> {
    let Some(list) = env::var_os(VARIABLE) else {
        return discover();
    };
    // HIP stops at the first index that it lacks.
    let all: Vec<_> = (0..64).map(|index| index.to_string()).collect();
    // SAFETY: The variable exists, so the C library swaps one pointer and frees nothing. Another
    // thread that reads the environment meanwhile sees one value or the other.
    unsafe { env::set_var(VARIABLE, all.join(",")) };
    let gpus = discover();
    // SAFETY: As above.
    unsafe { env::set_var(VARIABLE, &list) };

    let mut gpus: Vec<_> = gpus?.into_iter().map(Some).collect();
    let uuids: Vec<_> = gpus.iter().flatten().map(uuid_text).collect();
    let list = list.to_string_lossy();
    // The list ends at the first entry that names no device, or repeats one.
    let chosen = list
        .split(',')
        .map_while(|entry| gpus.get_mut(position(entry.trim(), &uuids)?)?.take());
    Ok(chosen.collect())
}

/// An entry is an index, or enough of a UUID to tell it from the others.
fn position(entry: &str, uuids: &[String]) -> Option<usize> {
    let Some(prefix) = entry.strip_prefix("GPU-") else {
        return entry.parse().ok();
    };
    let prefix = prefix.to_ascii_lowercase();
    let mut matches = (0..uuids.len()).filter(|&index| uuids[index].starts_with(&prefix));
    matches
        .next()
        .filter(|_| !prefix.is_empty() && matches.next().is_none())
}

fn uuid_text(gpu: &Gpu) -> String {
    let bytes = gpu.properties.uuid.bytes.map(|byte| byte as u8);
    let mut text = format!("{:032x}", u128::from_be_bytes(bytes));
    for position in [20, 16, 12, 8] {
        text.insert(position, '-');
    }
    text
}
