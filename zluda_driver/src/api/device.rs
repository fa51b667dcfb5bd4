//! Finding and describing devices.

use zluda_discovery::parse_pci_address;

use super::prelude::*;
use crate::objects::device::COMPUTE_CAPABILITY;

pub fn cuDeviceGetCount(driver: &Driver, count: Out<c_int>) -> Result {
    count.finish(driver.devices.len() as c_int)
}

pub fn cuDeviceGet(_: &Driver, out: Out<CUdevice>, device: &Device) -> Result {
    out.finish(device.ordinal())
}

pub unsafe fn cuDeviceGetName(
    _: &Driver,
    name: Out<c_char>,
    capacity: c_int,
    device: &Device,
) -> Result {
    require(capacity > 0, "the buffer is empty")?;
    // SAFETY: The buffer has this capacity.
    unsafe { name.set_text(&device.properties.name(), capacity as usize) };
    Ok(())
}

pub fn cuDeviceGetUuid_v2(_: &Driver, uuid: Out<CUuuid>, device: &Device) -> Result {
    uuid.finish(device.uuid())
}

pub use cuDeviceGetUuid_v2 as cuDeviceGetUuid;

/// On Windows, the CUDA runtime does not start without this.
pub unsafe fn cuDeviceGetLuid(
    _: &Driver,
    luid: Out<c_char>,
    node_mask: Out<c_uint>,
    device: &Device,
) -> Result {
    if !cfg!(windows) {
        return Err(Error::unsupported("outside Windows, a device's LUID"));
    }
    // SAFETY: The buffer holds a LUID.
    unsafe { luid.set_all(device.properties.luid) };
    node_mask.finish(device.properties.luidDeviceNodeMask)
}

pub fn cuDeviceTotalMem_v2(_: &Driver, bytes: Out<usize>, device: &Device) -> Result {
    bytes.finish(device.properties.totalGlobalMem)
}

pub fn cuDeviceTotalMem(_: &Driver, bytes: Out<c_uint>, device: &Device) -> Result {
    let total = device.properties.totalGlobalMem;
    bytes.finish(total.try_into().unwrap_or(c_uint::MAX))
}

pub fn cuDeviceGetAttribute(
    _: &Driver,
    value: Out<c_int>,
    attribute: CUdevice_attribute,
    device: &Device,
) -> Result {
    value.finish(device.attribute(attribute)?)
}

pub fn cuDeviceComputeCapability(
    _: &Driver,
    major: Out<c_int>,
    minor: Out<c_int>,
    _: &Device,
) -> Result {
    major.set(COMPUTE_CAPABILITY.0);
    minor.finish(COMPUTE_CAPABILITY.1)
}

pub fn cuDeviceGetProperties(_: &Driver, properties: Out<CUdevprop>, device: &Device) -> Result {
    let get = |attribute| device.attribute(attribute);
    properties.finish(CUdevprop {
        maxThreadsPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        maxThreadsDim: [
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
        ],
        maxGridSize: [
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
        ],
        sharedMemPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?,
        totalConstantMemory: get(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY)?,
        SIMDWidth: get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        memPitch: get(CU_DEVICE_ATTRIBUTE_MAX_PITCH)?,
        regsPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?,
        clockRate: get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?,
        textureAlign: get(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)?,
    })
}

pub unsafe fn cuDeviceGetPCIBusId(
    _: &Driver,
    id: Out<c_char>,
    capacity: c_int,
    device: &Device,
) -> Result {
    require(capacity > 0, "the buffer is empty")?;
    let [domain, bus, slot] = device.pci_address();
    let text = format!("{domain:04X}:{bus:02X}:{slot:02X}.0");
    // SAFETY: The buffer has this capacity.
    unsafe { id.set_text(&text, capacity as usize) };
    Ok(())
}

pub fn cuDeviceGetByPCIBusId(driver: &Driver, out: Out<CUdevice>, id: &CStr) -> Result {
    let address = parse_pci_address(id).ok_or(Error::InvalidValue("not a PCI address"))?;
    let found = driver.devices.iter().find(|d| d.pci_address() == address);
    out.finish(found.ok_or(Error::InvalidDevice)?.ordinal())
}

pub fn cuDeviceGetExecAffinitySupport(
    _: &Driver,
    supported: Out<c_int>,
    kind: CUexecAffinityType,
    _: &Device,
) -> Result {
    require(kind.0 < CU_EXEC_AFFINITY_TYPE_MAX.0, "unknown affinity")?;
    supported.finish(0)
}
