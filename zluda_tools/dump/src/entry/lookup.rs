//! Keeps the tracer in front of a function that the program finds through `cuGetProcAddress`.

use std::ffi::c_int;

use cuda_sys::*;

use super::{ENTRY_POINTS, EntryPoint};
use crate::driver::{Address, Driver};

/// Our function that stands for the driver's answer. There is none if the answer may have a signature
/// that our table lacks.
pub fn stand_in(
    driver: &Driver,
    answer: Address,
    name: &[u8],
    version: c_int,
    flags: u64,
) -> Option<Address> {
    let start = ENTRY_POINTS.partition_point(|entry| entry.name.as_bytes() < name);
    let end = ENTRY_POINTS.partition_point(|entry| entry.name.as_bytes() <= name);
    let revisions = &ENTRY_POINTS[start..end];
    // A driver that is linked without `-Bsymbolic` answers with our function.
    if revisions.iter().any(|entry| entry.ours == answer) {
        return Some(answer);
    }
    let default_stream = match flags == u64::from(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM.0) {
        true => DefaultStream::PerThread,
        false => DefaultStream::Legacy,
    };
    let is_exported_as = |entry: &EntryPoint| driver.export(entry.symbol) == Some(answer);
    // What the driver exports is certain. Else the manual's rule holds, as far as the table goes.
    let entry = revisions
        .iter()
        .filter(|entry| entry.version <= version && entry.default_stream <= default_stream)
        .max_by_key(|entry| (is_exported_as(entry), entry.version, entry.default_stream))
        .filter(|entry| is_exported_as(entry) || version <= CUDA_VERSION.cast_signed())?;
    entry.real.get_or_init(|| answer);
    Some(entry.ours)
}
