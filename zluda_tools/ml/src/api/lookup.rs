//! Finding a device.

use zluda_discovery::parse_pci_address;

use super::prelude::*;

pub fn nvmlDeviceGetCount_v2(count: Out<c_uint>) -> Result {
    count.set(library::devices()?.len() as c_uint)
}

pub use nvmlDeviceGetCount_v2 as nvmlDeviceGetCount;

pub fn nvmlDeviceGetHandleByIndex_v2(index: c_uint, out: Out<nvmlDevice_t>) -> Result {
    let device = library::devices()?.get(index as usize);
    out.set(device.ok_or(NVML_ERROR_INVALID_ARGUMENT)?.handle())
}

pub use nvmlDeviceGetHandleByIndex_v2 as nvmlDeviceGetHandleByIndex;

pub fn nvmlDeviceGetHandleByPciBusId_v2(id: &CStr, out: Out<nvmlDevice_t>) -> Result {
    let address = parse_pci_address(id).ok_or(NVML_ERROR_INVALID_ARGUMENT)?;
    find(out, |device| device.properties.pci_address() == address)
}

pub use nvmlDeviceGetHandleByPciBusId_v2 as nvmlDeviceGetHandleByPciBusId;

pub fn nvmlDeviceGetHandleByUUID(uuid: &CStr, out: Out<nvmlDevice_t>) -> Result {
    find(out, |device| {
        let own = device.properties.uuid_text();
        own.as_bytes().eq_ignore_ascii_case(uuid.to_bytes())
    })
}

pub fn nvmlDeviceGetHandleByUUIDV(uuid: &nvmlUUID_t, out: Out<nvmlDevice_t>) -> Result {
    match nvmlUUIDType_t(uuid.type_) {
        NVML_UUID_TYPE_ASCII => {
            // SAFETY: The type names the union's field.
            let text = unsafe { uuid.value.str_ }.map(|byte| byte as u8);
            let text = CStr::from_bytes_until_nul(&text).or(Err(NVML_ERROR_INVALID_ARGUMENT))?;
            nvmlDeviceGetHandleByUUID(text, out)
        }
        NVML_UUID_TYPE_BINARY => {
            // SAFETY: As above.
            let bytes = unsafe { uuid.value.bytes }.map(|byte| byte as c_char);
            find(out, |device| device.properties.uuid.bytes == bytes)
        }
        _ => Err(NVML_ERROR_INVALID_ARGUMENT),
    }
}

fn find(out: Out<nvmlDevice_t>, is_wanted: impl Fn(&Device) -> bool) -> Result {
    let device = library::devices()?.iter().find(|device| is_wanted(device));
    out.set(device.ok_or(NVML_ERROR_NOT_FOUND)?.handle())
}
