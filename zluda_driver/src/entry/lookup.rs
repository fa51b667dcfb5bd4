//! `cuGetProcAddress`: from a name, a version and a default stream to one entry point.

use std::ffi::{CStr, c_int, c_void};

use cuda_sys::*;

use super::{ENTRY_POINTS, EntryPoint};
use crate::error::{Error, Result, require};
use crate::ffi::Anytime;
use crate::objects::driver;
use crate::out::Out;

pub fn cuGetProcAddress(
    _: Anytime,
    name: &CStr,
    address: Out<*mut c_void>,
    version: c_int,
    flags: u64,
) -> Result {
    cuGetProcAddress_v2(Anytime, name, address, version, flags, None)
}

pub fn cuGetProcAddress_v2(
    _: Anytime,
    name: &CStr,
    address: Out<*mut c_void>,
    version: c_int,
    flags: u64,
    status: Option<Out<CUdriverProcAddressQueryResult>>,
) -> Result {
    address.set(std::ptr::null_mut());
    require(
        version <= driver::VERSION,
        "that version is newer than ours",
    )?;
    let default_stream = match u32::try_from(flags).map(CUdriverProcAddress_flags) {
        Ok(CU_GET_PROC_ADDRESS_DEFAULT | CU_GET_PROC_ADDRESS_LEGACY_STREAM) => {
            DefaultStream::Legacy
        }
        Ok(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) => DefaultStream::PerThread,
        _ => return Err(Error::InvalidValue("unknown flags")),
    };
    let found = find(name.to_bytes(), version, default_stream);
    match found {
        Ok(entry) => address.set(entry.address.cast_mut()),
        Err(_) => log::debug!("there is no function {name:?} in version {version}"),
    }
    if let Some(status) = status {
        status.set(found.err().unwrap_or(CU_GET_PROC_ADDRESS_SUCCESS));
    }
    // Only the status and the null address tell of a function that was not found.
    Ok(())
}

/// The newest revision that `version` has, in its per-thread form if that is wanted and exists.
fn find(
    name: &[u8],
    version: c_int,
    default_stream: DefaultStream,
) -> Result<&'static EntryPoint, CUdriverProcAddressQueryResult> {
    let start = ENTRY_POINTS.partition_point(|entry| entry.name.as_bytes() < name);
    let end = ENTRY_POINTS.partition_point(|entry| entry.name.as_bytes() <= name);
    if start == end {
        return Err(CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    }
    ENTRY_POINTS[start..end]
        .iter()
        .filter(|entry| entry.version <= version && entry.default_stream <= default_stream)
        .max_by_key(|entry| (entry.version, entry.default_stream))
        .ok_or(CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT)
}
