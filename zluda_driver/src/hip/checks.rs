//! What the software GPU offers beside HIP. On AMD's runtime these do nothing.

use hip_sys::hipError_t;
use hip_sys::sim::Observer;

use super::{Device, Result, Stream};

impl Device {
    pub fn has_checks(self) -> bool {
        self.checks().is_some()
    }

    /// Has all devices report to `observer`, which must not call HIP.
    pub fn observe(self, observer: Observer) {
        self.checks().inspect(|checks| (checks.observe)(observer));
    }

    /// As [`Checks::watch`](hip_sys::sim::Checks::watch).
    pub fn watch(self, address: u64, bytes: u64, stream: Option<&Stream>) -> Result {
        let (device, raw) = (
            stream.map_or(self, |it| it.device),
            stream.map(|it| it.raw.0),
        );
        device.call("zludaSimWatch", |_| match self.checks() {
            Some(checks) => (checks.watch)(address, bytes, raw.into()),
            None => hipError_t::hipSuccess,
        })
    }
}
