//! Start-up, devices and their limits.

use hip_sys::{hipDeviceAttribute_t, hipDeviceProp_tR0600, hipError_t, hipLimit_t};

use super::{Out, answer, call, check_flags, properties};
use crate::runtime::{Error, Result};

#[unsafe(no_mangle)]
extern "C" fn hipInit(flags: u32) -> hipError_t {
    call(|_| check_flags(flags, 0))
}

#[unsafe(no_mangle)]
extern "C" fn hipRuntimeGetVersion(version: Out<i32>) -> hipError_t {
    answer(version, |runtime| Ok(runtime.profile.version))
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDeviceCount(count: Out<i32>) -> hipError_t {
    answer(count, |runtime| Ok(runtime.devices.len() as i32))
}

#[unsafe(no_mangle)]
extern "C" fn hipSetDevice(ordinal: i32) -> hipError_t {
    call(|runtime| runtime.device(ordinal).map(|device| device.make_current()))
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevice(ordinal: Out<i32>) -> hipError_t {
    answer(ordinal, |runtime| {
        Ok(runtime.current_device().ordinal as i32)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGetDevicePropertiesR0600(
    out: Out<hipDeviceProp_tR0600>,
    ordinal: i32,
) -> hipError_t {
    answer(out, |runtime| {
        Ok(properties::of(runtime.profile, runtime.device(ordinal)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetAttribute(
    value: Out<i32>,
    attribute: hipDeviceAttribute_t,
    ordinal: i32,
) -> hipError_t {
    answer(value, |runtime| {
        properties::attribute(runtime.profile, runtime.device(ordinal)?, attribute)
            .ok_or(Error::INVALID_VALUE)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSynchronize() -> hipError_t {
    call(|runtime| runtime.wait(runtime.current_device().end()))
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceGetLimit(value: Out<usize>, limit: hipLimit_t) -> hipError_t {
    answer(value, |runtime| {
        check_limit(limit)?;
        Ok(runtime.current_device().stack_limit() as usize)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceSetLimit(limit: hipLimit_t, value: usize) -> hipError_t {
    call(|runtime| {
        check_limit(limit)?;
        runtime.current_device().set_stack_limit(value)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceCanAccessPeer(can: Out<i32>, ordinal: i32, peer: i32) -> hipError_t {
    answer(can, |runtime| {
        Ok((runtime.device(ordinal)?.ordinal != runtime.device(peer)?.ordinal).into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipDeviceEnablePeerAccess(peer: i32, flags: u32) -> hipError_t {
    call(|runtime| {
        check_flags(flags, 0)?;
        runtime.current_device().enable_peer(runtime.device(peer)?)
    })
}

/// The other limits belong to the heap and to `printf`, which no kernel gets.
fn check_limit(limit: hipLimit_t) -> Result<()> {
    match limit {
        hipLimit_t::hipLimitStackSize => Ok(()),
        _ => Err(hipError_t::hipErrorUnsupportedLimit.into()),
    }
}
