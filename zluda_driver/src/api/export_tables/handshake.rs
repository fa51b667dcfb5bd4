//! The challenge that the CUDA runtime puts to the driver before it agrees to start.
//!
//! The answer is a keyed digest of facts that both sides know. NVIDIA's toolkit licence forbids
//! bypassing its authentication, which this may count as, so all of it is in this file, behind the
//! feature `runtime-handshake`. Programs that use only the driver API do not need it.

use hmac::{Hmac, Mac};
use md2::Md2;

use super::runtime::RUNTIME;
use super::{Word, sized_table};
use crate::api::prelude::*;
use crate::objects::driver;
use crate::os;

const KEY: [u8; 16] = 0x146addae_53a9a752_aa084136_0bf55a9f_u128.to_be_bytes();
/// The answers to the first two of the runtime's three requests.
const FIXED_ANSWERS: [u128; 2] = [
    0x5c67cb03_1c184133_e8d14c1f_aa83d38e,
    0x5c67cb03_1c184118_e8d14c1f_aa83d38e,
];

pub(super) static TABLE: [Word; 3] = sized_table(&[(
    1,
    slot!(handshake(request: u32, time: u64, answer: *mut [u8; 16])),
)]);

fn handshake(driver: &Driver, request: u32, time: u64, answer: Out<[u8; 16]>) -> Result {
    if let Some(fixed) = FIXED_ANSWERS.get(request as usize % 10) {
        return answer.finish(fixed.to_be_bytes());
    }
    let describe = |device: &Device| (device.uuid().bytes.map(|b| b as u8), device.pci_address());
    let message = Message {
        driver_version: driver::VERSION.cast_unsigned(),
        request,
        process: std::process::id(),
        thread: os::thread_id(),
        runtime_table: RUNTIME.as_ptr() as u64,
        handshake_table: TABLE.as_ptr() as u64,
        // SAFETY: The word is in a static. It is read from there, as the runtime read it, because
        // one function can have several addresses.
        function: unsafe { (&raw const TABLE[1]).read_volatile() }.0 as u64,
        time,
        devices: driver.devices.iter().map(describe).collect(),
    };
    answer.finish(message.digest())
}

/// The fields are digested in this order, little-endian, without padding.
struct Message {
    driver_version: u32,
    request: u32,
    process: u32,
    thread: u32,
    runtime_table: u64,
    handshake_table: u64,
    function: u64,
    time: u64,
    /// Each device's UUID and PCI address.
    devices: Vec<([u8; 16], [i32; 3])>,
}

impl Message {
    fn digest(&self) -> [u8; 16] {
        let mut mac = <Hmac<Md2> as Mac>::new(&KEY.into());
        for field in [self.driver_version, self.request, self.process, self.thread] {
            mac.update(&field.to_le_bytes());
        }
        for field in [
            self.runtime_table,
            self.handshake_table,
            self.function,
            self.time,
        ] {
            mac.update(&field.to_le_bytes());
        }
        for (uuid, pci_address) in &self.devices {
            mac.update(uuid);
            mac.update(pci_address.map(i32::to_le_bytes).as_flattened());
        }
        mac.finalize().into_bytes().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_answer_that_the_zluda_project_documented() {
        let uuid = 0x9afe2b8a_ac252d38_ea37aec5_6d71325f_u128.to_be_bytes();
        let message = Message {
            driver_version: 12080,
            request: 12082,
            process: 0x2fa423,
            thread: 0xf79c1000,
            runtime_table: 0x7ffff6958240,
            handshake_table: 0x7ffff6958220,
            function: 0x7ffff2aaf4a0,
            time: 0x682b9cee,
            devices: vec![(uuid, [0, 2, 0])],
        };
        let expected = 0x4448a171_b026cef7_6c8c3e39_051b02dd;
        assert_eq!(u128::from_be_bytes(message.digest()), expected);
    }

    #[test]
    fn matches_an_answer_that_runtime_13_4_accepted() {
        let message = Message {
            driver_version: 13040,
            request: 13042,
            process: 0x32b9,
            thread: 0xdf250000,
            runtime_table: 0x7fd5dee02c78,
            handshake_table: 0x7fd5dee04920,
            function: 0x7fd5dedd880a,
            time: 0x6b2e475c,
            devices: vec![(std::array::from_fn(|index| index as u8), [1, 2, 7])],
        };
        let expected = 0xecbead18_8a586d72_1a96f887_d756a057;
        assert_eq!(u128::from_be_bytes(message.digest()), expected);
    }
}
