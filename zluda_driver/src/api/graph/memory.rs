//! The memory that a device has given to allocation nodes.

use crate::api::prelude::*;
use crate::objects::memory::pool::release_surplus;

pub unsafe fn cuDeviceGetGraphMemAttribute(
    _: &Driver,
    device: &'static Device,
    attribute: CUgraphMem_attribute,
    value: *mut c_void,
) -> Result {
    // SAFETY: Every attribute is a 64-bit number.
    unsafe { Out::new(value.cast()) }?.finish(device.graph_memory(attribute)? as u64)
}

pub unsafe fn cuDeviceSetGraphMemAttribute(
    _: &Driver,
    device: &'static Device,
    attribute: CUgraphMem_attribute,
    value: *mut c_void,
) -> Result {
    // SAFETY: Every attribute is a 64-bit number.
    let value = unsafe { ffi::slice(value.cast::<u8>(), size_of::<u64>()) }?;
    require(value == [0; 8], "a high-water mark can only be reset")?;
    device.reset_graph_memory(attribute)
}

/// The blocks that no graph has any more are surplus. The others must keep their addresses.
pub fn cuDeviceGraphMemTrim(_: &Driver, _: &'static Device) -> Result {
    release_surplus();
    Ok(())
}
