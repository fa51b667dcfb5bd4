//! What a device is. The driver gives the same answers.

use std::mem::offset_of;

use zluda_discovery::COMPUTE_CAPABILITY;

use super::prelude::*;

pub fn nvmlDeviceGetIndex(device: &Device, index: Out<c_uint>) -> Result {
    index.set(device.index)
}

pub unsafe fn nvmlDeviceGetName(device: &Device, name: Out<c_char>, capacity: c_uint) -> Result {
    // SAFETY: The buffer has this capacity.
    unsafe { name.set_text(&device.properties.name(), capacity) }
}

pub unsafe fn nvmlDeviceGetUUID(device: &Device, uuid: Out<c_char>, capacity: c_uint) -> Result {
    // SAFETY: The buffer has this capacity.
    unsafe { uuid.set_text(&device.properties.uuid_text(), capacity) }
}

pub fn nvmlDeviceGetCudaComputeCapability(
    _: &Device,
    major: Out<c_int>,
    minor: Out<c_int>,
) -> Result {
    major.set(COMPUTE_CAPABILITY.0)?;
    minor.set(COMPUTE_CAPABILITY.1)
}

/// The structure has grown with each revision, and an old program has room only for its own.
pub fn nvmlDeviceGetPciInfo(device: &Device, out: Out<nvmlPciInfo_t>) -> Result {
    out.set_start(pci_info(device), offset_of!(nvmlPciInfo_t, pciSubSystemId))
}

pub fn nvmlDeviceGetPciInfo_v2(device: &Device, out: Out<nvmlPciInfo_t>) -> Result {
    out.set_start(pci_info(device), offset_of!(nvmlPciInfo_t, busId))
}

pub fn nvmlDeviceGetPciInfo_v3(device: &Device, out: Out<nvmlPciInfo_t>) -> Result {
    out.set(pci_info(device))
}

pub fn nvmlDeviceGetPciInfoExt(device: &Device, out: &mut nvmlPciInfoExt_t) -> Result {
    let info = pci_info(device);
    let class = device.read(Sensor::PciClass).unwrap_or(0);
    *out = nvmlPciInfoExt_t {
        version: out.version,
        domain: info.domain,
        bus: info.bus,
        device: info.device,
        pciDeviceId: info.pciDeviceId,
        pciSubSystemId: info.pciSubSystemId,
        baseClass: class >> 16,
        subClass: (class >> 8) & 0xff,
        busId: info.busId,
    };
    Ok(())
}

/// Programs ask for the sake of the address, so numbers that only sysfs has may be zero.
fn pci_info(device: &Device) -> nvmlPciInfo_t {
    let [domain, bus, slot] = device.properties.pci_address().map(i32::cast_unsigned);
    nvmlPciInfo_t {
        busIdLegacy: field(&format!("{domain:04X}:{bus:02X}:{slot:02X}.0")),
        domain,
        bus,
        device: slot,
        pciDeviceId: device.read(Sensor::PciId).unwrap_or(0),
        pciSubSystemId: device.read(Sensor::PciSubsystemId).unwrap_or(0),
        busId: field(&format!("{domain:08X}:{bus:02X}:{slot:02X}.0")),
    }
}

/// As much of `text` as leaves room for a terminator.
fn field<const SIZE: usize>(text: &str) -> [c_char; SIZE] {
    let mut bytes = text.bytes().take(SIZE - 1);
    std::array::from_fn(|_| bytes.next().unwrap_or(0) as c_char)
}
