//! Primary contexts. Each call's two revisions behave alike.

use super::prelude::*;

pub fn cuDevicePrimaryCtxRetain(
    _: &Driver,
    context: Out<CUcontext>,
    device: &'static Device,
) -> Result {
    context.finish(device.retain_primary_context()?.handle.raw())
}

pub fn cuDevicePrimaryCtxRelease_v2(_: &Driver, device: &'static Device) -> Result {
    device.release_primary_context()
}

pub fn cuDevicePrimaryCtxReset_v2(_: &Driver, device: &'static Device) -> Result {
    device.reset_primary_context();
    Ok(())
}

pub fn cuDevicePrimaryCtxSetFlags_v2(_: &Driver, device: &'static Device, flags: c_uint) -> Result {
    device.primary_context().set_flags(flags)
}

pub fn cuDevicePrimaryCtxGetState(
    _: &Driver,
    device: &'static Device,
    flags: Out<c_uint>,
    active: Out<c_int>,
) -> Result {
    let context = device.primary_context();
    flags.set(context.flags());
    active.finish(context.is_active().into())
}

pub use cuDevicePrimaryCtxRelease_v2 as cuDevicePrimaryCtxRelease;
pub use cuDevicePrimaryCtxReset_v2 as cuDevicePrimaryCtxReset;
pub use cuDevicePrimaryCtxSetFlags_v2 as cuDevicePrimaryCtxSetFlags;
