//! What CUDA programs are told of us and of each GPU.

use std::ffi::{CStr, c_char};
use std::ops::Deref;

use hip_sys::hipDeviceProp_tR0600;

/// The CUDA version that we report. Some clients hand over PTX only to a driver this new.
pub const CUDA_VERSION: i32 = 13050;

/// The oldest capability that today's compilers accept, and the newest that makes none of them emit
/// instructions without an AMD counterpart.
pub const COMPUTE_CAPABILITY: (i32, i32) = (8, 0);

pub struct Properties(pub(crate) Box<hipDeviceProp_tR0600>);

// SAFETY: The structure's two pointers are never followed.
unsafe impl Send for Properties {}
// SAFETY: As above.
unsafe impl Sync for Properties {}

impl Properties {
    pub fn name(&self) -> String {
        text(&self.name)
    }

    pub fn architecture(&self) -> String {
        text(&self.gcnArchName)
    }

    /// The UUID as NVML and `CUDA_VISIBLE_DEVICES` spell it.
    pub fn uuid_text(&self) -> String {
        let bytes = self.uuid.bytes.map(|byte| byte as u8);
        let mut digits = format!("{:032x}", u128::from_be_bytes(bytes));
        for position in [20, 16, 12, 8] {
            digits.insert(position, '-');
        }
        format!("GPU-{digits}")
    }

    /// The PCI domain, bus and device.
    pub fn pci_address(&self) -> [i32; 3] {
        [self.pciDomainID, self.pciBusID, self.pciDeviceID]
    }
}

impl Deref for Properties {
    type Target = hipDeviceProp_tR0600;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

fn text(field: &[c_char]) -> String {
    let bytes = field.iter().take_while(|&&c| c != 0).map(|&c| c as u8);
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
}

/// Reads `[domain:]bus:device[.function]`, in hexadecimal.
pub fn parse_pci_address(id: &CStr) -> Option<[i32; 3]> {
    let id = id.to_str().ok()?;
    let numbers = id.split_once('.').map_or(id, |(id, _)| id).split(':');
    let numbers: Option<Vec<_>> = numbers.map(|n| i32::from_str_radix(n, 16).ok()).collect();
    match numbers?[..] {
        [bus, device] => Some([0, bus, device]),
        [domain, bus, device] => Some([domain, bus, device]),
        _ => None,
    }
}
